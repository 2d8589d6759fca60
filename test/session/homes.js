// Small Codex homes for the tests of selecting and caching.
import fs from "node:fs";
import path from "node:path";
import { vi } from "vitest";
import { folderWith } from "../support/files.js";
import { idAt, Rollout, spawnedBy } from "../support/rollout.js";

export const DAY = 86_400;

/** A rollout that keeps its own running total. */
export class Chat extends Rollout {
  total = 0;

  /** A turn of one request with this many input tokens. A `turn_id` of null writes it as Codex did before turn ids. */
  say(tokens, prompt = "Go on.", context = {}) {
    this.total += tokens;
    const primary = { used_percent: Math.min(100, this.total / 100), window_minutes: 10_080, resets_at: 1_773_000_000 };
    const rate_limits = { primary };
    return this.turn(prompt, context).answer().count([this.total, 0], [tokens, 0], { rate_limits }).end();
  }

  /** A fork that begins with a copy of this thread's lines. */
  fork(seconds, meta = {}) {
    const fork = new Chat({ forked_from_id: this.id, id: idAt(seconds, "f"), ...meta }, seconds).copy(this.lines);
    fork.total = this.total;
    return fork;
  }

  subagent(seconds, meta = {}) {
    return new Chat({ ...spawnedBy(this.id), id: idAt(seconds, "c"), ...meta }, seconds);
  }

  /** The same file in another home, where it can go on differently. */
  clone() {
    const { id, name, time, total } = this;
    return Object.assign(new Chat(), { id, name, time, total, lines: [...this.lines] });
  }
}

export const placeOf = ({ name }) => path.join("sessions", ...name.slice(8, 18).split("-"), name);

/** Each file is dated by its last record, as Codex leaves it. */
export function homeOf(...rollouts) {
  const home = folderWith(Object.fromEntries(rollouts.map((rollout) => [placeOf(rollout), rollout])));
  for (const rollout of rollouts) fs.utimesSync(path.join(home, placeOf(rollout)), new Date(), new Date(rollout.time));
  return home;
}

/** The names of the rollouts that are opened while a job runs. */
export async function openedDuring(job) {
  const open = vi.spyOn(fs, "openSync");
  try {
    await job();
    const names = open.mock.calls.map(([file]) => path.basename(String(file)));
    return [...new Set(names.filter((name) => name.startsWith("rollout-")))].sort();
  } finally {
    open.mockRestore();
  }
}

/** The cache does not trust a file that changed in the last few milliseconds. */
export const settle = () => new Promise((resolve) => setTimeout(resolve, 30));

export const codesOf = ({ findings }) => findings.map(({ code }) => code);
export const totalsByKey = ({ rows }) => Object.fromEntries(rows.map(({ key, usage }) => [key, usage.total]));
