import path from "node:path";
import { expect, test } from "vitest";
import { CaptureStore } from "../../../src/watch/observer/store.ts";
import { inspect, json } from "../../support/cli.js";
import { fileWith, folderWith, ROOT, readText } from "../../support/files.js";
import { idAt, Rollout, START } from "../../support/rollout.js";

// Every release must read this file as it is. A new version of the format gets a new file beside it.
const VERSION_1 = readText(path.join(ROOT, "test/fixtures/capture-version-1.jsonl"));
const watched = new Rollout()
  .chat([100, 10], [100, 10], { turn_id: idAt(1) })
  .chat([300, 30], [200, 20])
  .wait(60)
  .chat([600, 60], [300, 30]);
const stateWith = (text) => ({ INSPECT_STATE_DIR: folderWith({ [`captures/${watched.id}.jsonl`]: text }) });

test("a capture of version 1 opens whole", async () => {
  const { turns } = (await json(fileWith(watched), { env: stateWith(VERSION_1) })).threads[0];
  expect(turns.map((turn) => turn.noticeCoverage)).toEqual(["full", "partial", "none"]);
  const fields = {
    model: "gpt-5.4",
    useCases: ["cyber"],
    reasons: ["risk"],
    fasterModel: "quick",
    at: "2026-03-02T10:00:04.200Z",
    waitMs: 600,
    request: 1,
  };
  expect(turns[0].notices).toMatchObject([fields, fields]);
});

test("a kill in mid-write loses the last line only, and the next watcher writes on", async () => {
  const env = stateWith(`${VERSION_1}{"type":"attached","fr`);
  const store = new CaptureStore(env.INSPECT_STATE_DIR, expect.unreachable);
  store.append(watched.id, { type: "attached", from: START, to: START + 200_000 });
  await store.flush();
  const report = await json(fileWith(watched), { env });
  expect([report.threads[0].turns.map((turn) => turn.noticeCoverage), report.findings]).toMatchObject([
    ["full", "full", "full"],
    [{ code: "cut-capture" }],
  ]);
});

test("a capture of a later version is refused, not misread", async () => {
  const result = await inspect(fileWith(watched), { env: stateWith(VERSION_1.replace('"version":1', '"version":2')) });
  expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining("newer rollout-inspector") });
});
