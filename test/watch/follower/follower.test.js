import fs from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { Follower } from "../../../src/watch/follower/follower.ts";
import { add } from "../../support/files.js";
import { Rollout, spawnedBy } from "../../support/rollout.js";
import { added, fromNow, scene, startedNow } from "../scene.js";

/** A home with one old turn of 110 tokens. `poll` gives the tokens of each turn that is reported as new. */
function following(filesOf = (rollout) => ({ [`sessions/${rollout.name}`]: rollout })) {
  const rollout = new Rollout().chat([100, 10], [100, 10]);
  const { env, pathOf } = scene({ "archived_sessions/.keep": "", ...filesOf(rollout) });
  const problems = [];
  const follower = new Follower(env.CODEX_HOME, { needs: ["history", "calls"], content: false }, (one) =>
    problems.push(one),
  );
  const poll = async (now) =>
    (await follower.poll(true, now))
      .flatMap((id) => follower.takeNewTurns(id))
      .map((turn) => add(turn.requests.map(({ usage }) => usage.total)));
  const file = pathOf(`sessions/${rollout.name}`);
  const chat = (total, last) => added(fromNow(rollout), (one) => one.chat(total, last));
  return { rollout, file, pathOf, follower, poll, chat, problems };
}

test("only new turns are given, once, through half-written lines and archiving", async () => {
  const { rollout, file, pathOf, poll, chat } = following();
  const [second, third] = [chat([300, 30], [200, 20]), chat([600, 60], [300, 30])];
  expect(await poll()).toEqual([]);
  fs.appendFileSync(file, second + third.slice(0, -300));
  expect([await poll(), await poll()]).toEqual([[220], []]);
  fs.renameSync(file, pathOf(`archived_sessions/${rollout.name}`));
  fs.appendFileSync(pathOf(`archived_sessions/${rollout.name}`), third.slice(-300));
  expect(await poll()).toEqual([330]);
});

test("a turn appended to a known file is new, even by a clock that runs behind", async () => {
  const { rollout, file, poll } = following();
  fs.appendFileSync(
    file,
    added(rollout, (one) => one.chat([300, 30], [200, 20])),
  );
  expect(await poll()).toEqual([220]);
});

test("a fork's copy of its parent is not new", async () => {
  const { rollout, pathOf, poll } = following();
  const fork = startedNow({ forked_from_id: rollout.id }).copy(rollout.lines).chat([500, 50], [400, 40]);
  fs.writeFileSync(pathOf(`sessions/${fork.name}`), String(fork));
  expect(await poll()).toEqual([440]);
});

test("a turn is found in a file that was truncated first", async () => {
  const { rollout, file, poll, chat } = following();
  fs.truncateSync(file, rollout.lines[0].length + 1);
  expect(await poll()).toEqual([]);
  fs.appendFileSync(file, chat([20, 2], [20, 2]));
  expect(await poll()).toEqual([22]);
});

test.each([
  ["the same size", [[400, 40]]],
  [
    "a larger size",
    [
      [400, 40],
      [900, 90],
    ],
  ],
])("turns are found in a file that was cut and grew to %s between two looks", async (_, totals) => {
  const { file, poll, chat } = following();
  const { size } = fs.statSync(file);
  fs.appendFileSync(file, chat([300, 30], [200, 20]));
  expect(await poll()).toEqual([220]);
  const lasts = [
    [300, 30],
    [500, 50],
  ];
  fs.truncateSync(file, size);
  fs.appendFileSync(file, totals.map((total, n) => chat(total, lasts[n])).join(""));
  fs.utimesSync(file, new Date(), new Date(Date.now() + 1000));
  expect(await poll()).toEqual([330, 550].slice(0, totals.length));
});

test("a turn is found in a file that was compressed before we looked, and in one that was unpacked", async () => {
  const { rollout, file, poll, chat } = following();
  chat([300, 30], [200, 20]);
  fs.writeFileSync(`${file}.gz`, gzipSync(String(rollout)));
  fs.rmSync(file);
  expect(await poll()).toEqual([220]);
  chat([600, 60], [300, 30]);
  fs.writeFileSync(file, String(rollout));
  expect(await poll()).toEqual([330]);
  fs.rmSync(`${file}.gz`);
  expect(await poll()).toEqual([]);
});

test("a migrated file, longer than before, holds no new turn", async () => {
  const { rollout, file, poll } = following();
  fs.writeFileSync(`${file}.tmp`, String(rollout).replace("\n", `${" ".repeat(5000)}\n`));
  fs.renameSync(`${file}.tmp`, file);
  expect(await poll()).toEqual([]);
});

test("an old rollout that is copied in, even slowly, holds no new turn, but may go on", async () => {
  const { rollout, file, poll, chat } = following(() => ({}));
  fs.writeFileSync(file, String(rollout));
  expect(await poll()).toEqual([]);
  fs.appendFileSync(
    file,
    added(rollout, (one) => one.chat([300, 30], [200, 20])),
  );
  expect(await poll()).toEqual([]);
  fs.appendFileSync(file, chat([600, 60], [300, 30]));
  expect(await poll()).toEqual([330]);
});

test("a thread that is both live and archived is read only when it changes", async () => {
  const { file, follower, poll, chat } = following((rollout) => ({
    [`sessions/${rollout.name}`]: rollout,
    [`archived_sessions/${rollout.name}`]: rollout,
  }));
  fs.appendFileSync(file, chat([300, 30], [200, 20]));
  expect([await poll(), await follower.poll(true), await follower.poll(false)]).toEqual([[220], [], []]);
});

test("a quiet thread is dropped from memory, and gives only what is new when it goes on", async () => {
  const { rollout, file, follower, poll, chat } = following();
  fs.appendFileSync(file, chat([300, 30], [200, 20]));
  expect(await poll()).toEqual([220]);
  await poll(Date.now() + 3_600_000);
  expect(follower.lineOf(rollout.id)).toEqual([]);
  fs.appendFileSync(file, chat([600, 60], [300, 30]));
  expect(await poll()).toEqual([330]);
});

test("a subagent is read together with its parent", async () => {
  const { rollout, pathOf, follower, poll } = following();
  const child = startedNow(spawnedBy(rollout.id)).chat([40, 4], [40, 4]);
  fs.writeFileSync(pathOf(`sessions/${child.name}`), String(child));
  expect([await poll(), follower.lineOf(child.id).map(({ id }) => id)]).toEqual([[44], [rollout.id, child.id]]);
});

test("a file that is no rollout is named, and the others are still followed", async () => {
  const { file, pathOf, poll, chat, problems } = following();
  const strange = pathOf(`sessions/${new Rollout({}, 50).name}`);
  fs.writeFileSync(strange, "hello\n".repeat(60));
  fs.appendFileSync(file, chat([300, 30], [200, 20]));
  expect([await poll(), problems]).toEqual([[220], [expect.stringContaining(strange)]]);
});
