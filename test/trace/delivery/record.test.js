import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { inspect, unwrapped } from "../../support/cli.js";
import { folderWith, textOf } from "../../support/files.js";
import { tokensOf } from "../../support/otlp.js";
import { Rollout, START } from "../../support/rollout.js";
import { receiving } from "../exports.js";

const [HOUR, DAY] = [3600, 86_400];
const SINCE = ["--since", "2026-01-01"];

function setClock(seconds) {
  vi.useFakeTimers({ toFake: ["Date"], now: START + seconds * 1000 });
  onTestFinished(() => void vi.useRealTimers());
}

/** A home with one rollout, and a receiver. `send` saves the rollout as it stands, exports, and gives what arrived. */
async function backend(answer) {
  const receiver = await receiving(answer);
  const env = { CODEX_HOME: folderWith({ "sessions/.keep": "" }), INSPECT_STATE_DIR: folderWith() };
  const run = (rollout, ...flags) => {
    fs.writeFileSync(path.join(env.CODEX_HOME, "sessions", rollout.name), String(rollout));
    return inspect("export", "--endpoint", receiver.address, ...flags, { env });
  };
  const arrived = () => receiver.spans.splice(0).map(tokensOf).filter(Boolean);
  const send = async (...args) => {
    const { status, stderr } = await run(...args);
    expect(status, stderr).toBe(0);
    return arrived();
  };
  return { receiver, env, run, send, arrived };
}

const chat = () => new Rollout().chat([100, 10], [100, 10]);

test("a period sends only what is new and says so, and --again or a session's name sends it all", async () => {
  const { run, send } = await backend();
  const rollout = chat();
  expect(await send(rollout, rollout.id)).toEqual([110]);
  rollout.chat([300, 30], [200, 20]);
  expect(await send(rollout, ...SINCE)).toEqual([220]);
  expect((await run(rollout, ...SINCE)).stdout).toMatch(/^Nothing new for .*\n4 spans were sent before\. --again/);
  expect(await send(rollout, ...SINCE, "--header", "Authorization=new", "--cost", "--tag-project")).toEqual([]);
  for (const flags of [
    [...SINCE, "--again"],
    [rollout.id],
    [...SINCE, "--content"],
    [...SINCE, "--header", "X-Scope-OrgID=b"],
  ])
    expect(await send(rollout, ...flags), flags.join(" ")).toEqual([110, 220]);
});

test("two exports at once send each span once", async () => {
  const { run, arrived } = await backend();
  await Promise.all([run(chat(), ...SINCE), run(chat(), ...SINCE)]);
  expect(arrived()).toEqual([110]);
});

test("a turn that ends after a weekend adds its last requests, and its own span once more", async () => {
  const { receiver, run } = await backend();
  const rollout = new Rollout().turn().call("c1").count([100, 10], [100, 10]).result("c1").call("c2");
  for (const seconds of [60, 2 * DAY, 2.5 * DAY]) {
    setClock(seconds);
    await run(rollout, ...SINCE);
  }
  rollout
    .wait(3 * DAY)
    .result("c2")
    .count([300, 30], [200, 20])
    .answer()
    .count([600, 60], [300, 30])
    .end();
  await run(rollout, ...SINCE);
  const turns = receiver.spans.filter(({ name }) => name.startsWith("invoke_agent"));
  expect(receiver.spans.map(tokensOf).filter(Boolean)).toEqual([110, 220, 330]);
  expect(turns.map(({ spanId, attributes }) => [spanId, attributes["rollout.turn.status"]])).toEqual([
    [turns[0].spanId, "unfinished"],
    [turns[0].spanId, "completed"],
  ]);
});

test("a timer's --since reaches back over an outage, and moves on once all is sent", async () => {
  let isDown = false;
  const { run, send } = await backend((response) => isDown && response.writeHead(401).end());
  const rollout = chat().wait(2 * HOUR);
  const at = (hours, action) => {
    setClock(hours * HOUR);
    return action(rollout, "--since", "1h");
  };
  expect(await at(2, send)).toEqual([]);
  rollout.chat([300, 30], [200, 20]);
  isDown = true;
  expect((await at(2.5, run)).status).toBe(1);
  isDown = false;
  expect(await at(9, send)).toEqual([220]);
  expect((await at(10, run)).stderr).toContain("Going on from 2026-03-02T18:00:00Z");
});

test("a batch that was rejected whole is sent by the next run, and one that was rejected in part is not", async () => {
  const rejections = { 1: 2, 2: 1 };
  const { receiver, run } = await backend(
    (response, n) => rejections[n] && response.end(`{"partialSuccess":{"rejectedSpans":${rejections[n]}}}`),
  );
  const runs = [await run(chat(), ...SINCE), await run(chat(), ...SINCE), await run(chat(), ...SINCE)];
  expect([runs.map(({ status }) => status), receiver.requests.length]).toEqual([[1, 1, 0], 2]);
  expect(unwrapped(runs[2].stdout)).toContain("2 spans were in batches of which the receiver rejected a part");
});

test("a state folder that cannot be written costs a warning, and no span", async () => {
  const { env, run, arrived } = await backend();
  env.INSPECT_STATE_DIR = folderWith({ exports: "" });
  const { status, stderr } = await run(chat(), ...SINCE);
  expect([status, arrived(), unwrapped(stderr)]).toEqual([0, [110], expect.stringContaining("is not remembered")]);
});

/** Turns without ids, of 110, 220, 330 and 440 tokens. A migration makes up their bounds, and removes the middle two. */
function oldSession(turns, { migrated = false } = {}) {
  const rollout = new Rollout({ cli_version: "0.98.0" });
  const totals = [100, 300, 600, 1000];
  for (const [place, total] of totals.slice(0, turns).entries()) {
    Object.assign(rollout, { time: START + (place + 1) * 100_000, step: 0 });
    if (migrated && (place === 1 || place === 2)) continue;
    if (migrated) rollout.begin(`rollout-${place}`);
    const last = 100 * (place + 1);
    rollout.message("user", "Go on.").event("user_message", { message: "Go on." }).wait(5);
    rollout.answer().count([total, total / 10], [last, last / 10]);
  }
  return rollout;
}

test.each([
  [0, [110, 550, 440]],
  [1, [550, 440]],
  [2, [330, 440]],
  [3, [440]],
  [4, []],
])("with %i turns sent before a migration removed two, the next export sends %j", async (turns, tokens) => {
  const { send } = await backend();
  await send(oldSession(turns), ...SINCE);
  const migrated = oldSession(4, { migrated: true });
  expect([await send(migrated, ...SINCE), await send(migrated, ...SINCE)]).toEqual([tokens, []]);
});

describe("a record of version 1", () => {
  /** The file that release 0.2.0 wrote for this receiver, with this token and `--tag-project`. */
  async function withRecord(rollout, turns) {
    const made = await backend();
    const endpoint = `http://${made.receiver.address}/v1/traces`;
    const resource = [
      ["host.name", "codex"],
      ["service.name", "codex-rollout"],
    ];
    const key = JSON.stringify([endpoint, [["authorization", "old"]], false, false, true, resource]);
    const file = path.join(
      made.env.INSPECT_STATE_DIR,
      "exports",
      `${createHash("sha256").update(key).digest("hex").slice(0, 16)}.jsonl`,
    );
    const lines = [
      { format: "rollout-inspector-export", version: 1, endpoint },
      { threadId: rollout.id, turns },
    ];
    const text = textOf(lines.map((line) => JSON.stringify(line)));
    fs.mkdirSync(path.dirname(file));
    fs.writeFileSync(file, text);
    onTestFinished(() => expect(fs.readFileSync(file, "utf8")).toBe(text));
    return (current, token = "old") => made.send(current, ...SINCE, "--header", `Authorization=${token}`);
  }

  test("keeps its turns from being sent again, also after the token has changed", async () => {
    const rollout = chat();
    const send = await withRecord(rollout, [rollout.turnId]);
    expect(await send(rollout.chat([300, 30], [200, 20]))).toEqual([220]);
    expect(await send(rollout.chat([600, 60], [300, 30]), "new")).toEqual([330]);
  });

  test("leaves to be sent what a turn did after it had been sent unfinished", async () => {
    const rollout = new Rollout().turn().call("c1").count([100, 10], [100, 10]).result("c1").call("c2");
    const send = await withRecord(rollout, [`${rollout.turnId} unfinished`]);
    expect(await send(rollout)).toEqual([]);
    rollout
      .wait(3 * DAY)
      .result("c2")
      .count([300, 30], [200, 20])
      .answer()
      .count([600, 60], [300, 30])
      .end();
    expect(await send(rollout)).toEqual([220, 330]);
  });

  test("holds across a migration", async () => {
    const send = await withRecord(
      oldSession(3),
      [1, 2, 3].map((turn) => `${turn}@${START + turn * 100_000}`),
    );
    expect(await send(oldSession(4, { migrated: true }))).toEqual([440]);
  });
});
