import { expect, test } from "vitest";
import { Chat, codesOf, DAY, homeOf } from "../../session/homes.js";
import { inspect, json, output } from "../../support/cli.js";
import { folderWith, RECORDINGS, readText, rolloutsIn } from "../../support/files.js";
import { idAt } from "../../support/rollout.js";

const warningsOf = ({ findings }) => findings.filter(({ severity }) => severity === "warning");

async function expectSameAsReport(folder) {
  const [list, report] = [await json("sessions", folder), await json(folder)];
  expect([list.usage, list.unrecordedRequests]).toEqual([report.usage, report.unrecordedRequests]);
  const sorted = (document) =>
    warningsOf(document)
      .map((finding) => JSON.stringify(finding))
      .sort();
  expect(sorted(list)).toEqual(sorted(report));
  return list;
}

test("on every recording, sessions has the report's total, unrecorded requests and warnings", async () => {
  for (const { folder } of RECORDINGS) await expectSameAsReport(folder);
});

test("and so it has with any one file of a recording missing", async () => {
  const codes = new Set();
  for (const files of RECORDINGS.map(({ folder }) => rolloutsIn(folder)).filter(({ length }) => length > 1)) {
    for (const missing of files) {
      const rest = files.filter((file) => file !== missing);
      const folder = folderWith(
        Object.fromEntries(rest.map((file) => [file.replace(/.*\/|\.gz$/g, ""), readText(file)])),
      );
      for (const code of codesOf(await expectSameAsReport(folder))) codes.add(code);
    }
  }
  expect([...codes]).toEqual(expect.arrayContaining(["child-not-found", "parent-not-found"]));
});

const withoutIds = { turn_id: null };
const parent = new Chat().say(100, "One.", withoutIds).say(200, "Two.", withoutIds);
const forks = [DAY, 2 * DAY].map((seconds, n) => parent.fork(seconds).say(1000 + n, `Way ${n}.`, withoutIds));

test("a fork whose parent is damaged keeps its own usage", async () => {
  const list = await expectSameAsReport(folderWith({ [parent.name]: "not json\n", [forks[0].name]: forks[0] }));
  expect([list.usage.total, codesOf(list)]).toEqual([
    1000,
    expect.arrayContaining(["unreadable-file", "parent-not-found"]),
  ]);
});

test("what the forks of a deleted parent share is the parent's", async () => {
  const list = await expectSameAsReport(homeOf(...forks));
  expect([list.usage.total, codesOf(list)]).toEqual([2001, expect.arrayContaining(["parent-not-found"])]);
  expect(codesOf(await json("sessions", homeOf(parent, ...forks)))).toEqual([]);
});

test("one bad file is reported, and the rest are counted", async () => {
  const bad = `rollout-2026-03-05T00-00-00-${idAt(9)}.jsonl`;
  const { status, stdout, stderr } = await inspect(
    "sessions",
    folderWith({ [parent.name]: parent, [bad]: "not json\n" }),
  );
  expect([status, stdout, stderr]).toEqual([
    0,
    expect.stringContaining(" 300"),
    expect.stringMatching(`unreadable-file[^]*${bad}`),
  ]);
});

test("a warning about a session outside the period is left out", async () => {
  const folder = folderWith({ [parent.name]: `${parent}{"torn`, "later.jsonl": new Chat({}, 9 * DAY).say(5) });
  expect(codesOf(await json("sessions", folder, "--until", "2026-03-05"))).toEqual(["torn-line"]);
  expect(codesOf(await json("sessions", folder, "--since", "2026-03-05"))).toEqual([]);
});

test("usage that is unknown never reads as zero", async () => {
  const silent = new Chat({ id: idAt(0, "1") }).turn().answer().end();
  const partly = new Chat({ id: idAt(60, "2") }, 60).say(100).turn().answer().abort();
  const home = homeOf(silent, partly);
  expect((await json("sessions", home)).rows).toMatchObject([
    { usage: { total: 100 }, unrecordedRequests: 1, usageUnknown: false },
    { unrecordedRequests: 1, usageUnknown: true },
  ]);
  expect(await output("sessions", home)).toMatch(/^00000002 .* 100 +\+.*\n00000001 .* \?$/m);
  expect(await output("sessions", home, "--format", "csv")).toMatch(/0001,[^,]*,1,1,1,1,,,,,,,/);
  expect(await output("sessions", home, "--format", "markdown")).toMatch(/0001 .*\| +\? +\|/);
});

test("where nothing can be read, the error is the file's own", async () => {
  const { status, stderr } = await inspect("sessions", folderWith({ [parent.name]: "not json\n" }));
  expect([status, stderr]).toEqual([1, expect.stringContaining(`${parent.name} is not a Codex rollout`)]);
  expect((await inspect("sessions", folderWith())).stderr).toContain("no rollout found in");
});
