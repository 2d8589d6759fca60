import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { eventually, inspect, unwrapped } from "../../support/cli.js";
import { linesOf, readText } from "../../support/files.js";
import { byId, tokensOf } from "../../support/otlp.js";
import { idAt, Rollout, START, spawnedBy } from "../../support/rollout.js";
import { exported, filesIn, receiving } from "../../trace/exports.js";
import { added, fromNow, scene, startedNow } from "../scene.js";

/** A home with one old turn of 110 tokens, and a receiver. */
async function exporting(answer, rollout = new Rollout().chat([100, 10], [100, 10])) {
  const name = `sessions/${rollout.name}`;
  const { env, pathOf, append, watch } = scene({ [name]: rollout });
  const receiver = await receiving(answer);
  const args = ["--endpoint", receiver.address];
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
    stateFile: () => path.join(stateFolder, fs.readdirSync(stateFolder)[0], "index.jsonl"),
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
  expect(unwrapped(stderr)).toMatch(/every earlier session is sent too.*Caught up: 2 spans sent/);

  chat([600, 60], [300, 30]);
  await runOnce(watch);
  await runOnce(watch);
  expect(byId(receiver.spans)).toEqual(byId(await exported(env.CODEX_HOME)));
  expect(JSON.parse(linesOf(stateFile())[0])).toMatchObject({ format: "rollout-inspector-export", version: 2 });
  expect(fs.statSync(stateFile()).mode & 0o777).toBe(0o600);
});

test.each([
  ["lost", (file) => fs.rmSync(path.dirname(file), { recursive: true })],
  ["torn", (file) => filesIn(path.dirname(file)).map((one) => fs.truncateSync(one, fs.statSync(one).size - 20))],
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
  fs.writeFileSync(stateFile(), readText(stateFile()).replace('"version":2', '"version":3'));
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

test("a running turn's requests go out as they come, and its own span when it ends", async () => {
  const rollout = startedNow().turn().call("c1").count([100, 10], [100, 10]).result("c1");
  const { file, receiver, watch, received } = await exporting(undefined, rollout);
  const watching = await watch();
  await eventually(received).toEqual([110]);
  expect(receiver.spans.length).toBe(1);
  fs.appendFileSync(
    file,
    added(rollout, (one) => one.answer().count([300, 30], [200, 20]).end()),
  );
  expect([(await watching.stop()).status, received()]).toEqual([0, [110, 220]]);
  expect(byId(receiver.spans)).toEqual(byId(await exported(file)));
});

test("usage that shows only after its turn has ended is sent too", async () => {
  const rollout = startedNow();
  const { file, ...interrupted } = await exporting(undefined, rollout);
  await interrupted.watch();
  fs.appendFileSync(
    file,
    added(rollout, (one) => one.turn().call("c1").count([100, 10], [100, 10]).result("c1").call("c2").abort()),
  );
  await eventually(interrupted.received).toEqual([110]);
  interrupted.chat([600, 60], [300, 30]);
  await eventually(interrupted.received).toEqual([110, 220, 330]);
});

test("a file that grows while its modification time stands still is printed and sent", async () => {
  const { file, watch, chat, received } = await exporting();
  const freeze = () => fs.utimesSync(file, new Date(START), new Date(START));
  freeze();
  const watching = await watch();
  await eventually(received).toEqual([110]);
  chat([300, 30], [200, 20]);
  freeze();
  await eventually(() => [watching.totals(), received()]).toEqual([[220], [110, 220]]);
});

test("--since now goes on from its first start, and two watchers share the work", async () => {
  const { watch, chat, received } = await exporting();
  await runOnce(watch, "--since", "now");
  chat([300, 30], [200, 20]);
  await sleep(10);
  const watchers = await Promise.all([watch("--since", "now"), watch("--since", "now")]);
  const endings = await Promise.all(watchers.map(({ stop }) => stop()));
  expect([endings.map(({ status }) => status), received()]).toEqual([[0, 0], [220]]);
  expect(endings[0].stderr).toContain("Going on from");
});

test("rejected spans are not counted as sent, and the next start sends them", async () => {
  const { watch, received } = await exporting(
    (response, n) => n === 1 && response.end('{"partialSuccess":{"rejectedSpans":2,"errorMessage":"quota"}}'),
  );
  const { status, stderr } = await runOnce(watch);
  expect([status, unwrapped(stderr)]).toEqual([
    1,
    expect.stringMatching(/rejected 2 spans: quota.*nothing earlier was sent/),
  ]);
  expect([(await runOnce(watch)).status, received()]).toEqual([0, [110]]);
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

test("a subagent's spans do not wait for the turn that prompted it, and join its trace", async () => {
  const receiver = await receiving();
  const { append, watch, env } = scene();
  await watch("--endpoint", receiver.address);
  const parent = startedNow().turn().call("c1", "", "spawn_agent").count([100, 10], [100, 10]);
  const child = startedNow({ ...spawnedBy(parent.id), id: idAt(1, "c") }).chat([40, 4], [40, 4]);
  append(`sessions/${parent.name}`, String(parent.result("c1", JSON.stringify({ agent_id: child.id }))));
  append(`sessions/${child.name}`, String(child));
  await eventually(() => receiver.spans.map(tokensOf).filter(Boolean).sort()).toEqual([110, 44]);
  append(
    `sessions/${parent.name}`,
    added(parent, (one) => one.end()),
  );
  await eventually(() => byId(receiver.spans)).toEqual(byId(await exported(env.CODEX_HOME)));
  expect(new Set(receiver.spans.map(({ traceId }) => traceId)).size).toBe(1);
});

test("a subagent that outlives a turn from before --since brings that turn, so that it has its parent", async () => {
  const parent = new Rollout().turn().call("c1", "", "spawn_agent").count([100, 10], [100, 10]);
  const child = new Rollout(spawnedBy(parent.id), 8).turn();
  parent.result("c1", JSON.stringify({ agent_id: child.id })).end();
  const { append, watch, env } = scene({ [`sessions/${parent.name}`]: parent, [`sessions/${child.name}`]: child });
  const receiver = await receiving();
  const watching = await watch("--endpoint", receiver.address, "--since", "1h");
  await eventually(() => watching.stderr.text).toContain("Caught up");
  append(
    `sessions/${child.name}`,
    added(fromNow(child), (one) => one.answer().count([40, 4], [40, 4]).end()),
  );
  await watching.stop();
  expect(byId(receiver.spans)).toEqual(byId(await exported(env.CODEX_HOME)));
});
