import stringWidth from "string-width";
import { describe, expect, test } from "vitest";
import { inspect, json, output } from "./support/cli.js";
import { add, EXAMPLE, example, fileWith, RECORDINGS, recording, rolloutsIn } from "./support/files.js";
import { Rollout } from "./support/rollout.js";

const _withCapture = ["--with", example("app-server.jsonl")];

/** The cells of a right-aligned column, found by where its title ends. */
function printedColumn(table, title) {
  const [head, ...rows] = table.slice(table.findIndex((line) => line.includes("Prompt")));
  const end = head.indexOf(` ${title}`) + title.length + 1;
  const total = rows.findIndex((line) => line.startsWith("Total"));
  return rows.slice(0, total + 1).map((row) => Number(/[\d,]*$/.exec(row.slice(0, end))[0].replaceAll(",", "")));
}

describe("the table", () => {
  test.each(RECORDINGS)("fits 80 columns, and its printed cells add up: $name", async ({ folder }) => {
    const [file] = rolloutsIn(folder);
    for (const command of [[], ["context"], ["trace"], ["explain"]]) {
      const tooLong = (await output(...command, file))
        .split("\n")
        .filter((line) => stringWidth(line) > 80 && !line.includes("-->"));
      expect(tooLong).toEqual([]);
    }
    const table = (await output(file, { env: { COLUMNS: "160" } })).split("\n");
    const titles = ["Req", "Input", "Cache write", "Output", "Reasoning", "Total"];
    for (const title of titles.filter((one) => table.some((line) => line.includes("Prompt") && line.includes(one)))) {
      const cells = printedColumn(table, title);
      expect(add(cells.slice(0, -1)), title).toBe(cells.at(-1));
    }
    expect(printedColumn(table, "Total").at(-1)).toBe((await json(file)).usage.total);
  });

  test("context left follows Codex's formula", async () => {
    // (100,000 - 56,000) / (100,000 - 12,000) is a half.
    expect(await output(fileWith(new Rollout().chat([55_000, 1000], [55_000, 1000])))).toMatch(/56,000 +50%/);
  });

  test("failed, rolled-back and realtime turns are marked", async () => {
    expect(await output(recording("0.177.3-incomplete"))).toMatch(/^ +2 +F /m);
    expect((await output(recording("0.177.3-rollback"))).match(/^ +\d(?= +R )/gm).map(Number)).toEqual([2, 3]);
    for (const version of ["0.125.0", "0.177.3"])
      expect((await output(recording(`${version}-realtime`))).match(/^ +\d(?= +V )/gm).map(Number)).toEqual([2]);
  });

  test("wide characters are aligned", async () => {
    const rollout = new Rollout()
      .turn("修正して 🙂 ".repeat(9))
      .answer()
      .count([100, 10], [100, 10])
      .end()
      .chat([300, 30], [200, 20]);
    const rows = (await output(fileWith(rollout))).split("\n").filter((line) => /^ +\d/.test(line));
    expect(new Set(rows.map((row) => stringWidth(row.slice(0, row.lastIndexOf("%"))))).size).toBe(1);
  });

  test("a long table is laid out the same from its first row to its last", async () => {
    const rollout = new Rollout();
    for (let turn = 1; turn <= 250; turn++)
      rollout
        .turn("修正して 🙂 ".repeat(9))
        .answer()
        .count([100 * turn, 10 * turn], [100, 10])
        .end();
    const rows = (await output(fileWith(rollout))).split("\n").filter((line) => /^ +\d/.test(line));
    const afterTurnNumber = rows.map((row) => row.slice("Total".length));
    expect(afterTurnNumber).toEqual(Array(250).fill(afterTurnNumber[0]));
  });

  test("colour is for a terminal, unless NO_COLOR is set", async () => {
    expect(await output(EXAMPLE, { tty: 80 })).toContain("\u001b[1m");
    expect(await output(EXAMPLE, { tty: 80, env: { NO_COLOR: "1" } })).toBe(await output(EXAMPLE));
  });
});

describe("text from a rollout", () => {
  const ESCAPES = "\u001b]0;title\u0007\u001b[2J\u009b31m\u202e\r";
  const hostile = fileWith(
    new Rollout({ cwd: `/${ESCAPES}`, cli_version: ESCAPES })
      .turn(`=cmd|' /C calc'!A0 <b>${ESCAPES}`, { model: `@SUM(1)${ESCAPES}` })
      .call("c1", ESCAPES, `tool${ESCAPES}`)
      .count([100, 10], [100, 10])
      .result("c1", ESCAPES)
      .answer()
      .count([300, 30], [200, 20])
      .end(),
  );

  test.each([
    [[]],
    [["--turn", "1"]],
    [["--cost"]],
    [["--format", "csv", "--content"]],
    [["--format", "markdown", "--content"]],
    [["explain"]],
    [["context"]],
    [["trace"]],
  ])("never steers a terminal: %j", async (args) => {
    expect((await output(...args, hostile)).replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u);
  });

  test("never becomes a formula or markup", async () => {
    const csv = await output(hostile, "--format", "csv", "--content");
    expect([csv.includes(",'=cmd"), csv.includes(",'@SUM")]).toEqual([true, true]);
    expect(await output(hostile, "--format", "markdown", "--content")).toContain(String.raw`=cmd\|' /C calc'!A0 \<b\>`);
  });

  test.each([
    [["--json"]],
    [["--json", "--turn", "1"]],
    [["--format", "csv"]],
    [["--format", "markdown"]],
    [["context", "--json"]],
    [["trace", "--json"]],
    [["export", "--out", "-"]],
  ])("needs --content: %j", async (args) => {
    expect(await output(...args, EXAMPLE)).not.toMatch(/discount|test\.sh|git log|\/home\/dev/);
    expect(await output(...args, EXAMPLE, "--content")).toContain("Customers say discounts");
  });
});

test("CSV has one row of plain integers for each thread and turn", async () => {
  const [head, ...rows] = (await output(EXAMPLE, "--format", "csv"))
    .trimEnd()
    .split("\n")
    .map((row) => row.split(","));
  expect(rows.map((row) => row[head.indexOf("total")])).toEqual([
    "26092",
    "30129",
    "21965",
    "79009",
    "33041",
    "11737",
    "15375",
  ]);
});

test("--turn narrows JSON to a turn and its children, and names a turn that is not there", async () => {
  const { usage, threads } = await json(EXAMPLE, "--turn", "5");
  expect([usage.total, threads[0].turns[0].requests[0].toolCalls[0].name]).toEqual([33_041 + 15_375, "spawn_agent"]);
  expect(await inspect(EXAMPLE, "--turn", "7")).toMatchObject({
    status: 1,
    stderr: "error: there is no turn 7: the thread has 6 turns\n",
  });
});
