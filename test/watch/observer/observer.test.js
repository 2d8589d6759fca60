import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { eventually, inspect, json, unwrapped } from "../../support/cli.js";
import { readText } from "../../support/files.js";
import { fromNow, scene, startedNow } from "../scene.js";

const notice = (rollout) => ({
  method: "model/safetyBuffering/updated",
  params: {
    threadId: rollout.id,
    turnId: rollout.turnId,
    model: "gpt-5.4",
    useCases: ["cyber"],
    reasons: ["risk"],
    fasterModel: "quick",
  },
  emittedAtMs: rollout.time,
});

test("two watchers keep each notice once, answer nothing, and a later inspect finds them", async () => {
  const { env, append, watch, daemon } = scene();
  const rollout = startedNow();
  const server = await daemon({ [rollout.id]: "active" });
  const watchers = [await watch("--attach"), await watch("--attach")];
  await eventually(() => server.asked(rollout.id)).toEqual(["read", "resume", "read", "resume"]);
  await new Promise((resolve) => setTimeout(resolve, 200));
  const same = notice(fromNow(rollout).turn("A secret prompt."));
  const text = { method: "item/agentMessage/delta", params: same.params, emittedAtMs: rollout.time + 7 };
  const approval = { id: 1, method: "item/commandExecution/requestApproval", params: same.params };
  for (const message of [approval, same, same, text]) server.send(message);
  server.setStatus(rollout.id, "idle");
  append(`sessions/${rollout.name}`, String(rollout.answer().count([100, 10], [100, 10]).end()));
  for (const watching of watchers) {
    await eventually(() => watching.events("turn")).toMatchObject([
      { turn: { noticeCoverage: "full", notices: { length: 2 } } },
    ]);
    expect(watching.events("notice").length).toBe(2);
    await watching.stop();
  }

  const file = path.join(env.INSPECT_STATE_DIR, "captures", `${rollout.id}.jsonl`);
  expect([
    fs.statSync(file).mode & 0o777,
    readText(file).match(/"notice"/g).length,
    readText(file).includes("secret"),
  ]).toEqual([0o600, 2, false]);
  expect(server.received.filter(({ method }) => !method)).toEqual([]);
  expect((await json({ env })).threads[0].turns).toMatchObject([
    { noticeCoverage: "full", notices: [{ fasterModel: "quick", waitMs: 7 }, {}] },
  ]);
  expect((await json("--no-captures", { env })).threads[0].turns).toMatchObject([
    { noticeCoverage: "none", notices: [] },
  ]);
});

test("joins only running threads, with no overrides, under the name that Codex keeps out of requests", async () => {
  const { watch, daemon } = scene();
  const server = await daemon({ resting: "idle", failed: "systemError", busy: "active" });
  const watching = await watch("--attach");
  await eventually(() => server.asked("busy")).toEqual(["read", "resume"]);
  server.setStatus("busy", "systemError");
  server.send({ method: "thread/started", params: { thread: { id: "subagent", status: { type: "idle" } } } });
  await eventually(() => ["resting", "failed", "busy", "subagent"].map(server.asked)).toEqual([
    ["read", "unsubscribe"],
    ["read", "unsubscribe"],
    ["read", "resume", "unsubscribe"],
    ["unsubscribe"],
  ]);
  const paramsOf = (name) => server.received.find(({ method }) => method === name).params;
  expect([paramsOf("initialize").clientInfo.name, paramsOf("thread/resume")]).toEqual([
    "codex_app_server_daemon",
    { threadId: "busy", excludeTurns: true },
  ]);
  expect(watching.stderr.text).not.toContain("warning");
});

test("attaches when a daemon comes, says when it goes, and attaches again", async () => {
  const { watch, daemon } = scene();
  const watching = await watch("--attach");
  const states = () => watching.stderr.text.match(/notices are (not )?being/g).map((text) => !text.includes(" not "));
  const first = await daemon();
  await eventually(states).toEqual([false, true]);
  await first.close();
  await daemon();
  await eventually(states).toEqual([false, true, false, true]);
});

test("says so on a Codex that was not tested", async () => {
  const { watch, daemon } = scene();
  await daemon({}, "0.190.1");
  const { stderr } = await watch("--attach");
  await eventually(() => unwrapped(stderr.text)).toMatch(/warning: This is Codex 0\.190\.1.*0\.177\.3.*--attach/);
});

test.each([
  [[], true],
  [["--no-attach"], false],
])("watch %j follows the files and never connects", async (flags, hints) => {
  const { env, append, watch, daemon } = scene();
  const server = await daemon();
  const watching = await watch(...flags);
  await eventually(() => watching.stderr.text).toContain("Watching");
  const rollout = startedNow().chat([100, 10], [100, 10]);
  append(`sessions/${rollout.name}`, String(rollout));
  await eventually(watching.totals).toEqual([110]);
  expect([server.clients(), server.received, watching.stderr.text.includes("--attach")]).toEqual([0, [], hints]);
  expect((await inspect("watch", "--no-attach", "--app-server", "unix://", { env })).status).toBe(2);
});

test("Ctrl-Z disconnects before the process stops, and it attaches again when continued", async () => {
  const { launchWatch, daemon } = scene();
  const server = await daemon({ busy: "active" });
  const { child } = launchWatch("--attach");
  await eventually(() => server.asked("busy")).toEqual(["read", "resume"]);
  child.kill("SIGTSTP");
  await eventually(server.clients).toBe(0);
  await eventually(() => execFileSync("ps", ["-o", "stat=", "-p", String(child.pid)]).toString()).toMatch(/^T/);
  child.kill("SIGCONT");
  await eventually(() => server.asked("busy")).toEqual(["read", "resume", "read", "resume"]);
});

test("leaves a thread even while the main thread stands still", async () => {
  const { append, launchWatch, daemon } = scene();
  const server = await daemon({ busy: "active" });
  const { child } = launchWatch("--attach", "--json");
  await eventually(() => server.asked("busy")).toEqual(["read", "resume"]);
  const rollout = startedNow();
  for (let n = 1; n <= 2000; n++) fromNow(rollout).chat([10 * n, n], [10, 1]);
  append(`sessions/${rollout.name}`, String(rollout));
  // Nobody reads on, as under `less`, so the pipe fills up.
  await new Promise((resolve) => child.stdout.once("data", () => resolve(child.stdout.pause())));
  server.setStatus("busy", "idle");
  await eventually(() => server.asked("busy")).toEqual(["read", "resume", "unsubscribe"]);
});
