import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { readStored } from "../../src/codex/captures/stored.ts";
import { captureOfTurns, GrowingCaptures } from "../../src/watch/captures.ts";
import { folderWith, ROOT, readText } from "../support/files.js";

const TEXT = readText(path.join(ROOT, "test/fixtures/capture-version-1.jsonl"));

test("a capture that is read as it grows, cut anywhere, equals one that is read whole", async () => {
  const folder = folderWith({ "captures/t.jsonl": "" });
  const [file, captures] = [path.join(folder, "captures/t.jsonl"), new GrowingCaptures(folder)];
  for (const piece of TEXT.match(/.{1,37}/gs)) {
    fs.appendFileSync(file, piece);
    captures.of("t");
  }
  expect(captures.of("t").notices.length).toBe(2);
  expect(captures.of("t")).toEqual(await readStored(file));
  fs.writeFileSync(file, "");
  expect([captures.of("t").notices, captures.of("other")]).toEqual([[], null]);
});

test("the capture of some turns has their notices, and no period that ended before they began", () => {
  const periods = [0, 10, 20].map((from) => ({ from, to: from + 9 }));
  const capture = { notices: [{ turnId: "a" }, { turnId: "b" }], periods };
  // The first request of a turn can be taken to have begun a little before the turn.
  const turn = { id: "b", startedAt: 21, requests: [{ startedAt: 19 }] };
  expect(captureOfTurns(capture, [turn])).toEqual({ notices: [{ turnId: "b" }], periods: periods.slice(1) });
});
