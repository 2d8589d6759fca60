import fs from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { inspect } from "../support/cli.js";
import { folderWith } from "../support/files.js";
import { idAt } from "../support/rollout.js";
import { runs } from "../support/runs.js";
import { Chat, openedDuring, placeOf, settle } from "./homes.js";

/** A home that Codex and its user change. Each step takes one of its files, and eight hours pass. */
class Home {
  folder = folderWith();
  files = [];
  seconds = 0;

  /** Without turn ids, a fork's own work can be told only from its parent's or its siblings' files. */
  constructor(hasTurnIds) {
    this.context = hasTurnIds ? {} : { turn_id: null };
  }

  write(file, bytes = String(file.chat)) {
    const place = path.join(this.folder, file.place);
    fs.mkdirSync(path.dirname(place), { recursive: true });
    fs.writeFileSync(place, place.endsWith(".gz") ? gzipSync(bytes) : bytes);
    // As after Codex's migration, the modification time does not show that the file was written again.
    fs.utimesSync(place, 0, new Date(file.chat.time));
  }

  say(chat) {
    chat.time = Math.max(chat.time, new Chat({}, this.seconds).time);
    return chat.say(1000 + this.seconds / 3600, `Step ${this.seconds}.`, this.context);
  }

  add(chat, place = placeOf(chat)) {
    this.files.push({ chat: this.say(chat), place });
    this.write(this.files.at(-1));
  }

  move(file, place) {
    fs.rmSync(path.join(this.folder, file.place));
    file.place = place;
    this.write(file);
  }
}

const STEPS = {
  start: (home) => home.add(new Chat({}, home.seconds)),
  append: (home, file) => home.write(file, String(home.say(file.chat))),
  fork: (home, { chat }) => home.add(chat.fork(home.seconds)),
  spawn: (home, { chat }) => home.add(chat.subagent(home.seconds)),
  review(home, file) {
    const turnId = idAt(home.seconds, "e");
    file.chat.event("entered_review_mode").begin(turnId).event("exited_review_mode").end();
    home.write(file);
    const reviewer = new Chat({ source: { subagent: "review" } }, home.seconds).say(7, "Review.", { turn_id: turnId });
    home.add(reviewer);
  },
  diverge: (home, { chat }) => home.add(chat.clone(), `sessions/copy-${home.seconds}/${chat.name}`),
  archive: (home, file) => home.move(file, `archived_sessions/${home.seconds}/${path.basename(file.place)}`),
  compress: (home, file) => home.move(file, file.place.replace(/jsonl$/, "jsonl.gz")),
  delete(home, file) {
    fs.rmSync(path.join(home.folder, file.place));
    home.files = home.files.filter((other) => other !== file);
  },
  rewriteAtTheSameSize: (home, file) => home.write(file, String(file.chat).replaceAll('_tokens":1', '_tokens":9')),
  tear: (home, file) => home.write(file, String(file.chat).slice(0, -20)),
  destroy: (home, file) => home.write(file, "not json\n"),
};

const COMMANDS = [
  ["sessions", "--json"],
  ["sessions", "--limit", "0"],
  ["limits", "--json", "--since", "2026-03-01"],
  ["sessions", "--by", "hour", "--cost", "--format", "csv"],
  ["sessions", "--json", "--content", "--since", "2026-03-04"],
  ["sessions", "--json", "--grep", "step 3"],
];

test("a home that changes step by step gives the same output with and without the cache", async () => {
  const step = fc.tuple(fc.constantFrom(...Object.keys(STEPS), "fork", "fork"), fc.nat(), fc.constantFrom(...COMMANDS));
  const opened = { withCache: 0, without: 0 };
  await fc.assert(
    fc.asyncProperty(fc.boolean(), fc.array(step, { minLength: 14, maxLength: 14 }), async (hasTurnIds, steps) => {
      const home = new Home(hasTurnIds);
      for (const [name, pick, command] of steps) {
        home.seconds += 8 * 3600;
        STEPS[home.files.length === 0 ? "start" : name](home, home.files[pick % home.files.length]);
        await settle();
        const results = {};
        for (const [way, flags] of Object.entries({ withCache: [], without: ["--no-cache"] })) {
          const run = async () => Object.assign(results, { [way]: await inspect(...command, home.folder, ...flags) });
          opened[way] += (await openedDuring(run)).length;
        }
        expect(results.withCache).toEqual(results.without);
      }
    }),
    { numRuns: runs(12), endOnFailure: true },
  );
  expect(opened.withCache).toBeLessThan(opened.without * 0.9);
}, 60_000);
