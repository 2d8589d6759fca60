import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { Chat, DAY, homeOf, placeOf } from "../session/homes.js";
import { exec, json } from "../support/cli.js";

const recent = new Chat({}, 365 * DAY).say(100);
const old = new Chat().say(20);

async function listed(...folders) {
  const { usage, findings } = await json("sessions", ...folders);
  return [usage.total, ...findings.map(({ source, message }) => `${path.basename(source.file)}: ${message}`)];
}

test.each(["sessions/2026", "archived_sessions"])("%s can be a link to another disk", async (link) => {
  const home = homeOf(recent);
  fs.symlinkSync(path.join(homeOf(old), "sessions/2026"), path.join(home, link));
  expect(await listed(home)).toEqual([120]);
  expect((await json(old.id, { env: { CODEX_HOME: home } })).usage.total).toBe(20);
});

test("links that go round, or up, list each file once and by its plain path", async () => {
  const home = homeOf(old, recent);
  const link = (target, name) => fs.symlinkSync(target, path.join(home, "sessions", name));
  link("2026", "1999");
  link("../2027", "2026/next");
  link("../2026", "2027/last");
  // Above the home lie the other tests' homes.
  link("../..", "up");
  const report = await json(home);
  expect([report.usage.total, report.findings]).toEqual([120, []]);
  expect((await json("sessions", home)).rows.map(({ file }) => path.relative(home, file))).toEqual(
    [recent, old].map(placeOf),
  );
});

test("a folder that is named twice, or inside another, is listed once", async () => {
  const home = homeOf(old);
  expect(await listed(home, `${home}/`, path.join(home, "sessions/2026"))).toEqual([20]);
});

test.each([
  ["sessions/2026", "/not/mounted"],
  ["archived_sessions", "/not/mounted"],
  ["sessions/loop", "loop"],
])("a link %s that leads nowhere is reported", async (link, target) => {
  const home = homeOf(recent);
  fs.symlinkSync(target, path.join(home, link));
  expect(await listed(home)).toEqual([100, expect.stringMatching(`^${path.basename(link)}: cannot read`)]);
});

test("a FIFO, or a link to one, is reported and never opened", async () => {
  const home = homeOf(old);
  const folder = path.join(home, path.dirname(placeOf(old)));
  execFileSync("mkfifo", [path.join(folder, "pipe.jsonl"), path.join(home, "session_index.jsonl")]);
  fs.symlinkSync("pipe.jsonl", path.join(folder, "link.jsonl"));
  for (const args of [["sessions", home], [home]]) {
    const { status, stderr } = await exec(args);
    expect([status, stderr]).toEqual([0, expect.stringContaining("it is a pipe or a device")]);
  }
  expect((await exec([path.join(folder, old.name)])).status).toBe(0);
});
