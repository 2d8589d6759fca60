import path from "node:path";
import { expect, test } from "vitest";
import { inspect, json, unwrapped } from "../../support/cli.js";
import { fileWith, folderWith, textOf } from "../../support/files.js";
import { Chat, homeOf } from "../homes.js";

const root = new Chat().say(100);
const home = homeOf(root, root.subagent(2).say(10), new Chat({}, 60).say(7));
const env = { CODEX_HOME: home };
const log = textOf(
  [
    { type: "thread.started", thread_id: root.id },
    { type: "turn.started" },
    { type: "turn.completed", usage: { input_tokens: 999, cached_input_tokens: 0, output_tokens: 0 } },
  ].map((event) => JSON.stringify(event)),
);

test("the output of codex exec --json opens the thread that it names, and says so", async () => {
  const { stdout, stderr } = await inspect(fileWith(log, "run.jsonl"), "--json", { env });
  expect([JSON.parse(stdout).usage.total, stderr]).toEqual([110, expect.stringContaining("codex exec --json")]);
});

test("that output can be piped in", async () => {
  expect((await json("-", { env, stdin: [Buffer.from(log)] })).usage.total).toBe(110);
});

test("its thread is also found beside it, as among a CI job's artefacts", async () => {
  const folder = folderWith({ "run.jsonl": log, [root.name]: root });
  expect((await json(path.join(folder, "run.jsonl"))).usage.total).toBe(100);
});

test("without the rollout, the error names the thread and where it was looked for", async () => {
  const { status, stderr } = await inspect(fileWith(log, "run.jsonl"));
  expect([status, unwrapped(stderr)]).toEqual([1, expect.stringMatching(`${root.id} is not in .*no-home`)]);
});

test("a grandchild is found even if it began after the root's last line", async () => {
  const child = root.subagent(2).wait(3600).say(10);
  expect(
    (await json(root.id, { env: { CODEX_HOME: homeOf(root, child, child.subagent(3600).say(1)) } })).usage.total,
  ).toBe(111);
});
