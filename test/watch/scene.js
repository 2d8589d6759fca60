import fs from "node:fs";
import path from "node:path";
import { onTestFinished } from "vitest";
import { BIN, eventually, launch, start } from "../support/cli.js";
import { startDaemon } from "../support/daemon.js";
import { folderWith } from "../support/files.js";
import { Rollout, START } from "../support/rollout.js";

/** A Codex home with these files, and ways to watch it. */
export function scene(files = {}) {
  const env = {
    CODEX_HOME: folderWith({ "sessions/.keep": "", ...files }),
    INSPECT_STATE_DIR: path.join(folderWith(), "state"),
  };
  const pathOf = (name) => path.join(env.CODEX_HOME, name);
  const append = (name, text) => fs.appendFileSync(pathOf(name), text);

  async function watch(...args) {
    const running = start("watch", "--json", ...args, { env });
    onTestFinished(running.stop);
    await eventually(() => running.stderr.text).toMatch(/being\scaptured/);
    const events = (type) =>
      running.stdout.text
        .split("\n")
        .filter(Boolean)
        .map((line) => JSON.parse(line))
        .filter((event) => event.type === type);
    return { ...running, events, totals: () => events("turn").map(({ turn }) => turn.usage.total) };
  }

  /** In a process of its own, which can be sent signals. */
  function launchInspect(...args) {
    const running = launch(process.execPath, [BIN, ...args], { env: { ...process.env, ...env } });
    onTestFinished(() => void running.child.kill("SIGKILL"));
    return running;
  }

  const launchWatch = (...args) => launchInspect("watch", ...args);

  async function daemon(...options) {
    const started = await startDaemon(env.CODEX_HOME, ...options);
    onTestFinished(started.close);
    return started;
  }
  return { env, pathOf, append, watch, launchInspect, launchWatch, daemon };
}

/** Makes a rollout's next lines carry the time of the test. */
export const fromNow = (rollout) =>
  Object.assign(rollout, { step: 0, time: Math.max(rollout.time + 1, Date.now() + 1) });

export const startedNow = (meta = {}) => fromNow(new Rollout(meta, Math.floor((Date.now() - START) / 1000) - 1));

/** The text that `write` adds to a rollout. */
export function added(rollout, write) {
  const before = String(rollout).length;
  return String(write(rollout)).slice(before);
}
