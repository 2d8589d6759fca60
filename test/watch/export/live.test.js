import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { eventually, inspect, unwrapped } from "../../support/cli.js";
import { EXAMPLE, EXAMPLE_CHILD, linesOf, readText, textOf } from "../../support/files.js";
import { byId, tokensOf } from "../../support/otlp.js";
import { Rollout } from "../../support/rollout.js";
import { exported, receiving } from "../../trace/exports.js";
import { added, fromNow, scene } from "../scene.js";

/** A home with one old turn of 110 tokens, and a receiver. */
async function exporting(answer, rollout = new Rollout().chat([100, 10], [100, 10])) {
  const name = `sessions/${rollout.name}`;
  const { env, pathOf, append, watch } = scene({ [name]: rollout });
  const receiver = await receiving(answer);
  const args = ["--no-attach", "--endpoint", receiver.address];
  const stateFolder = path.join(env.INSPECT_STATE_DIR, "exports");
  return {
    env,
    args,
    receiver,
    file: pathOf(name),
    watch: (...more) => watch(...args, ...more),
    chat: (total, last) =>
      append(
        name,
        added(fromNow(rollout), (one) => one.chat(total, last)),
      ),
    received: () => receiver.spans.map(tokensOf).filter(Boolean),
    stateFile: () => path.join(stateFolder, fs.readdirSync(stateFolder)[0]),
  };
}

const runOnce = async (watch, ...args) => (await watch(...args)).stop();

test("sends old turns, then new ones, and after a restart only what ended meanwhile", async () => {
  const { env, receiver, watch, chat, received, stateFile } = await exporting();
  const watching = await watch();
  await eventually(received).toEqual([110]);
  chat([300, 30], [200, 20]);
  await eventually(received).toEqual([110, 220]);
  const { status, stderr } = await watching.stop();
  expect([status, watching.totals()]).toEqual([0, [220]]);
  expect(unwrapped(stderr)).toMatch(/every earlier session is sent too.*Caught up: 1 turn sent/);

  chat([600, 60], [300, 30]);
  await runOnce(watch);
  await runOnce(watch);
  expect(byId(receiver.spans)).toEqual(byId(await exported(env.CODEX_HOME)));
  expect(JSON.parse(linesOf(stateFile())[0])).toMatchObject({ format: "rollout-inspector-export", version: 1 });
  expect(fs.statSync(stateFile()).mode & 0o777).toBe(0o600);
});

test.each([
  ["lost", (file) => fs.rmSync(file)],
  ["torn", (file) => fs.truncateSync(file, linesOf(file)[0].length + 20)],
])("a record that is %s costs one second sending, and no gap", async (_, damage) => {
  const { watch, chat, received, stateFile } = await exporting();
  await runOnce(watch);
  damage(stateFile());
  chat([300, 30], [200, 20]);
  await runOnce(watch);
  await runOnce(watch);
  expect(received()).toEqual([110, 110, 220]);
});

test("a record of a later version is refused", async () => {
  const { env, args, watch, stateFile } = await exporting();
  await runOnce(watch);
  fs.writeFileSync(stateFile(), readText(stateFile()).replace('"version":1', '"version":2'));
  expect(await inspect("watch", ...args, { env })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("newer rollout-inspector"),
  });
});

test("another tenant gets a copy of its own", async () => {
  const { watch, received } = await exporting();
  for (const tenant of ["a", "b", "a"]) await runOnce(watch, "--header", `x-scope-orgid=${tenant}`);
  expect(received()).toEqual([110, 110]);
});

test("--since leaves older turns out, until a run asks for them", async () => {
  const { watch, chat, received } = await exporting();
  chat([300, 30], [200, 20]);
  await runOnce(watch, "--since", "1h");
  expect(received()).toEqual([220]);
  await runOnce(watch);
  expect(received()).toEqual([220, 110]);
});

test("an unfinished turn is sent only once its file has been left alone for a day", async () => {
  const { file, watch, received } = await exporting(
    undefined,
    new Rollout().turn().answer().count([100, 10], [100, 10]),
  );
  await runOnce(watch);
  expect(received()).toEqual([]);
  fs.utimesSync(file, new Date(), new Date(Date.now() - 25 * 3_600_000));
  await runOnce(watch);
  fs.utimesSync(file, new Date(), new Date(Date.now() - 26 * 3_600_000));
  await runOnce(watch);
  expect(received()).toEqual([110]);
});

test("catches up after an outage with no further turn, and warns once", async () => {
  const { watch, received } = await exporting((response, n) => n <= 2 && response.writeHead(404).end());
  const { stderr } = await watch();
  await eventually(received).toEqual([110]);
  await eventually(() => unwrapped(stderr.text)).toContain("taking turns again");
  expect(stderr.text.match(/warning/g).length).toBe(1);
});

const holds = (spans, tokens) => spans.some((span) => tokensOf(span) === tokens);

test("a refused turn blocks neither its neighbours nor later ones, and is tried at the next start", async () => {
  let refused = 220;
  const { watch, chat, received } = await exporting(
    (response, _n, _request, spans) => holds(spans, refused) && response.writeHead(400).end("bad span"),
  );
  chat([300, 30], [200, 20]);
  const watching = await watch();
  await eventually(received).toEqual([110]);
  await eventually(() => unwrapped(watching.stderr.text)).toMatch(/turn 2 of \w+ was refused.*bad span/);
  chat([600, 60], [300, 30]);
  await eventually(received).toEqual([110, 330]);
  expect((await watching.stop()).status).toBe(1);
  refused = null;
  expect([(await runOnce(watch)).status, received()]).toEqual([0, [110, 330, 220]]);
});

test("a turn that met a server error is tried again by itself", async () => {
  const { watch, received } = await exporting((response, n) => n === 1 && response.writeHead(500).end());
  await watch();
  await eventually(received).toEqual([110]);
});

test("Ctrl-C makes a last try after a failure", async () => {
  let isDown = true;
  const { watch, received } = await exporting((response) => isDown && response.writeHead(404).end());
  const watching = await watch();
  await eventually(() => watching.stderr.text).toContain("warning");
  isDown = false;
  expect([(await watching.stop()).status, received()]).toEqual([0, [110]]);
});

test("Ctrl-C does not wait out the timeout of a silent receiver", async () => {
  const { receiver, watch } = await exporting(() => true);
  const watching = await watch("--timeout", "3600");
  await eventually(() => receiver.requests.length).toBe(1);
  expect(await watching.stop()).toMatchObject({ status: 1, stderr: expect.stringContaining("were not delivered") });
});

test.each([
  ["while watch runs", false],
  ["after a restart", true],
])("a subagent's turn waits for the turn that prompted it, which ends %s", async (_, restarts) => {
  const receiver = await receiving();
  const { env, append, watch } = scene();
  const start = () => watch("--no-attach", "--endpoint", receiver.address);
  const lines = linesOf(EXAMPLE);
  const waiting = lines.findIndex((line) => JSON.parse(line).payload.name === "wait_agent");
  append(`sessions/${path.basename(EXAMPLE)}`, textOf(lines.slice(0, waiting)));
  append(`sessions/${path.basename(EXAMPLE_CHILD)}`, readText(EXAMPLE_CHILD));
  if (restarts) await runOnce(start);
  const watching = await start();
  await eventually(() => watching.stderr.text).toContain("Caught up");
  expect(receiver.spans.filter(({ name }) => name === "invoke_agent tester")).toEqual([]);
  append(`sessions/${path.basename(EXAMPLE)}`, textOf(lines.slice(waiting)));
  const whole = byId(await exported(env.CODEX_HOME));
  await eventually(() => byId(receiver.spans)).toEqual(whole);
});
