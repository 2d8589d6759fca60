import fs from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { inspect, json } from "../../support/cli.js";
import { folderWith, linesOf, RECORDINGS, recording, rolloutsIn } from "../../support/files.js";
import { Chat, codesOf, homeOf, placeOf } from "../homes.js";

const start = new Chat().say(100).say(200);
const atWork = start.clone().wait(60).say(4000).say(8000);
const atHome = start.clone().wait(600).say(50_000);

/** The total of `sessions`, which must be that of the report, with nothing left unexplained. */
async function totalOf(...copies) {
  const folder = folderWith(Object.fromEntries(copies.map((copy, n) => [`${n}/${start.name}`, copy])));
  const { usage, rows } = await json("sessions", ...copies.map((_, n) => path.join(folder, String(n))));
  expect([rows.length, (await json(folder)).usage]).toEqual([1, usage]);
  expect((await inspect("explain", folder, "--check")).status).toBe(0);
  return usage.total;
}

test.each([
  ["the same", [atWork, atWork], 12_300],
  ["one made earlier", [start, atWork], 12_300],
  ["one with other line ends", [String(start).replaceAll("\n", "\r\n"), atWork], 12_300],
  ["a longer one that is compressed", [start, gzipSync(String(atWork))], 12_300],
  ["two that went on differently", [atWork, atHome], 62_300],
  ["the same two, one of them twice", [atHome, atWork, atHome], 62_300],
  ["two that went on with requests of one size", [start.clone().say(70), start.clone().wait(60).say(5).say(70)], 445],
  ["three ways", [atWork, atHome, atHome.clone().say(1), atHome.clone().wait(9).say(2)], 62_303],
])("copies of a thread: %s", async (_, copies, total) => {
  expect(await totalOf(...copies)).toBe(total);
});

test("a copy whose times were rewritten, as by migration, is still the same", async () => {
  const restamped = atWork.lines.map((line) => `${line.replace(/\d\d:\d\d:\d\d/, "10:00:00")}\n`).join("");
  expect(await totalOf(atWork, restamped)).toBe(12_300);
});

test("a file that the user names is read alone", async () => {
  const folder = folderWith({ "a.jsonl": atWork, "b.jsonl": atHome });
  const report = await json(path.join(folder, "b.jsonl"));
  expect([report.usage.total, codesOf(report)]).toEqual([50_300, ["duplicate-file"]]);
});

test("a parent in one home has its child in another", async () => {
  const child = start.subagent(3).say(9);
  const homes = [homeOf(start), homeOf(child)];
  expect((await json("sessions", ...homes)).rows).toMatchObject([
    { threads: 2, usage: { total: 309 }, file: path.join(homes[0], placeOf(start)) },
  ]);
});

test("a copy that is left out does not take the rollouts joined to it along", async () => {
  const folder = folderWith({ "all.jsonl": `${start}${new Chat({}, 900).say(7)}`, [start.name]: atWork });
  expect((await json("sessions", folder)).usage.total).toBe(12_307);
});

test("a file of the named thread that cannot be read is reported", async () => {
  const folder = folderWith({ [start.name]: start, [start.name.replace(".jsonl", "_later.jsonl")]: "not json\n" });
  expect(codesOf(await json(path.join(folder, start.name)))).toEqual(["unreadable-file"]);
});

test("every recording keeps its total beside an earlier copy with other line ends", async () => {
  for (const { name, folder } of RECORDINGS) {
    const earlier = rolloutsIn(folder).map((file) => {
      const lines = linesOf(file);
      return [path.basename(file, ".gz"), `${lines.slice(0, Math.ceil(lines.length * 0.7)).join("\r\n")}\r\n`];
    });
    const together = await json("sessions", folderWith(Object.fromEntries(earlier)), folder, "--no-cache");
    expect(together.usage, name).toEqual((await json("sessions", folder, "--no-cache")).usage);
  }
});

test("a home that Codex has migrated adds nothing to a backup from before", async () => {
  const migrated = (name) => recording("../migrated", name);
  const pairs = RECORDINGS.filter(({ name }) => fs.existsSync(migrated(name)));
  const totals = (others) =>
    Promise.all(
      pairs.map(async ({ name, folder }) => [
        name,
        (await json("sessions", ...others(name), folder, "--no-cache")).usage,
      ]),
    );
  expect(pairs.length).toBeGreaterThan(5);
  expect(await totals((name) => [migrated(name)])).toEqual(await totals(() => []));
});
