import stringWidth from "string-width";
import { describe, expect, test } from "vitest";
import { json, output } from "../../support/cli.js";
import { add, EXAMPLE, fileWith, folderWith, RECORDINGS, recording, rolloutsIn } from "../../support/files.js";
import { Rollout, spawnedBy } from "../../support/rollout.js";

/** The cells of a right-aligned column, found by where its title ends. */
function printedColumn(table, title) {
  const [head, ...rows] = table.slice(table.findIndex((line) => line.includes("Prompt")));
  const end = head.indexOf(` ${title}`) + title.length + 1;
  const total = rows.findIndex((line) => line.startsWith("Total"));
  return rows.slice(0, total + 1).map((row) => Number(/[\d,]*$/.exec(row.slice(0, end))[0].replaceAll(",", "")));
}

describe("the table", () => {
  test.each(RECORDINGS.filter((_, index) => index % 6 === 0))("fits 80 columns: $name", async ({ folder }) => {
    const [file] = rolloutsIn(folder);
    for (const command of [[], ["--turn", "1"], ["context"], ["trace"], ["explain"]]) {
      const lines = (await output(...command, file)).split("\n");
      // A path is never broken.
      expect(lines.filter((line) => stringWidth(line) > 80 && !line.includes(folder))).toEqual([]);
    }
  });

  test.each(RECORDINGS)("has printed cells that add up: $name", async ({ folder }) => {
    const [file] = rolloutsIn(folder);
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
    const rows = (await output(fileWith(rollout), "--limit", "0")).split("\n").filter((line) => /^ +\d/.test(line));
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
    const rows = (await output(fileWith(rollout), "--limit", "0")).split("\n").filter((line) => /^ +\d/.test(line));
    const afterTurnNumber = rows.map((row) => row.slice("Total".length));
    expect(afterTurnNumber).toEqual(Array(250).fill(afterTurnNumber[0]));
  });

  test("colour is for a terminal, unless NO_COLOR is set", async () => {
    expect(await output(EXAMPLE, { tty: 80 })).toContain("\u001b[1m");
    expect(await output(EXAMPLE, { tty: 80, env: { NO_COLOR: "1" } })).toBe(await output(EXAMPLE));
  });
});

test("a turn's duration stays at 80 columns, however large the figures", async () => {
  const rollout = new Rollout().turn("A long prompt. ".repeat(9)).wait(7200).answer();
  const tokens = [2_000_000_000, 30_000_000, 1_000_000_000];
  const table = await output(fileWith(rollout.count(tokens, tokens).end()), "--cost");
  // Six lines a second apart, and the wait.
  expect(table).toMatch(/^ +1 +A long.* 2h00m/m);
});

describe("messages typed while a turn ran", () => {
  function steered(...messages) {
    const rollout = new Rollout().turn("Fix it.").call("c1").count([100, 10], [100, 10]).result("c1");
    for (const message of messages) rollout.message("user", message).event("user_message", { message });
    return fileWith(rollout.answer().count([300, 30], [200, 20]).end());
  }

  test("stand under the turn, with no figures of their own", async () => {
    expect(await output(steered("And the docs."))).toMatch(/^ +> And the docs\.$/m);
  });

  test("are all in the turn's own report and in the waterfall, when the table has no room for them", async () => {
    const file = steered("one", "two", "three", "four", "five");
    expect((await output(file)).match(/^ +> .*/gm).map((row) => row.trim())).toEqual([
      "> one",
      "> two",
      "> and 3 more",
    ]);
    for (const args of [["--turn", "1"], ["trace"]])
      expect((await output(...args, file)).match(/^> \(while it ran\) \w+$/gm)).toHaveLength(5);
  });

  test("reach JSON only with --content", async () => {
    const file = steered("And the docs.");
    expect((await json(file, "--content")).threads[0].turns[0].steering).toEqual(["And the docs."]);
    expect(await output(file, "--json")).not.toContain("And the docs.");
  });
});

test("the report says how far each limit moved, in one piece with the command that shows more", async () => {
  const limits = (used_percent) => ({
    rate_limits: { primary: { used_percent, window_minutes: 300, resets_at: 1_772_460_000 } },
  });
  const rollout = new Rollout().turn().answer().count([100, 10], [100, 10], limits(52)).end();
  const text = await output(fileWith(rollout.turn().answer().count([300, 30], [200, 20], limits(64)).end()), {
    tty: 66,
    env: { NO_COLOR: "1" },
  });
  expect(text).toContain("Your limits while it ran: 5-hour limit 52% → 64%. See\n`inspect limits`.");
});

test("usage that only the running total holds is marked", async () => {
  const rollout = new Rollout().chat([100, 10], [100, 10]).turn().call("c1").result("c1", "aborted").abort();
  const file = fileWith(rollout.chat([600, 60], [300, 30]));
  expect(await output(file)).toMatch(/^ +2 +IT .* 220 /m);
  expect((await json(file)).threads[0].turns[1].requests[0].onlyInTotal).toBe("interrupted");
});

describe("a long report", () => {
  /** Turn N has N requests of 110 tokens. */
  function growing(turns) {
    const rollout = new Rollout();
    for (let turn = 1, count = 0; turn <= turns; turn++) {
      rollout.turn();
      for (let request = 0; request < turn; request++) rollout.answer().count([100 * ++count, 10 * count], [100, 10]);
      rollout.end();
    }
    return fileWith(rollout);
  }

  test("shows the costliest turns, and one row for the others so that the columns add up", async () => {
    const text = await output(growing(40));
    // Turns 1 to 10 have 55 requests, and all 40 have 820.
    expect(text).toMatch(/^ +10 other turns +55 +5,500 +0% +550 +6,050/m);
    expect(text).toMatch(/^40 turns used 90,200 tokens in 820 requests\./m);
    expect(await output(growing(40), "--turn", "40")).toMatch(/^ +10 other requests +1,000/m);
  });

  test("says in JSON what --limit left out, and keeps its totals whole", async () => {
    const { usage, threads, omitted } = await json(growing(4), "--limit", "2");
    expect([usage.total, threads[0].turns.map(({ index }) => index), omitted]).toEqual([
      1100,
      [3, 4],
      { turns: 2, requests: 3 },
    ]);
  });

  test("has a few rows for many subagents", async () => {
    const parent = new Rollout().chat([100, 10], [100, 10]);
    const children = Array.from({ length: 12 }, (_, index) =>
      new Rollout(spawnedBy(parent.id), 2 + index).chat([100, 10], [100, 10]),
    );
    const text = await output(folderWith(Object.fromEntries([parent, ...children].map((one) => [one.name, one]))));
    expect(text.match(/^ +\+ .*/gm).map((row) => row.trim().split(/ {2,}/).slice(0, 2).join())).toEqual([
      "+ subagent Ada,1",
      "+ subagent Ada,1",
      "+ 10 more subagents,10",
    ]);
  });
});

test("a turn that failed says why, above the table and in it", async () => {
  const file = fileWith(
    new Rollout()
      .turn()
      .end({ error: { codex_error_info: "usage_limit_exceeded" } })
      .turn()
      .end(),
  );
  const text = await output(file);
  expect(text).toContain("* Turn 1 failed: stopped by the usage limit.\n* Turn 2 failed: no answer came");
  expect(text).toMatch(/^ +1 +F .*\n +failed: stopped by the usage limit$/m);
});
