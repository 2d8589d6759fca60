import { expect, test } from "vitest";
import { homeOf, limits, Metered } from "../../analysis/limits/metered.js";
import { inspect, json, output, unwrapped } from "../../support/cli.js";

test("golden output: a window with a steep rise and an idle one", async () => {
  const shop = new Metered();
  for (let step = 0; step < 40; step++) shop.ask(1 + step, 1000 * (step + 1), limits(5 + Math.floor(step ** 2 / 30)));
  const home = homeOf(shop.ask(120, 500, limits(80)));
  await expect((await output("limits", home)).replaceAll(home, "HOME")).toMatchFileSnapshot("golden/limits.txt");
});

test("the command that it names shows the turn", async () => {
  const env = { CODEX_HOME: homeOf(new Metered().ask(1, 1, limits(5)).ask(2, 4321, limits(9))) };
  const [, command] = /^ {2}inspect (.*)$/m.exec(await output("limits", { env }));
  expect(await output(...command.split(" "), { env })).toContain("4,321");
});

test("the running week stays listed behind many five-hour windows", async () => {
  const rollout = new Metered().ask(1, 1, limits(5, { minutes: 10_080, resets: 9000 }));
  for (let n = 1; n <= 12; n++) rollout.ask(310 * n, 1, limits(n, { resets: 310 * n + 250 }));
  const home = homeOf(rollout);
  expect(await output("limits", home)).toMatch(/^weekly .*^11 of 13 windows are listed/ms);
  expect((await json("limits", home)).windows).toHaveLength(13);
  const { stdout, stderr } = await inspect("limits", home, "--format", "csv", "--limit", "2");
  expect([stdout.trim().split("\n").length, stderr]).toEqual([3, expect.stringContaining("11 oldest of 13")]);
});

test("files without readings say why that may be", async () => {
  expect(unwrapped(await output("limits", homeOf(new Metered().ask(1, 1, null))))).toContain("show no limit");
});

test("a limit's name cannot steer the terminal, and no format but the table has a path or prompt", async () => {
  const hostile = (percent) => limits(percent, { id: "x\u001b[2J\u009b" });
  const home = homeOf(new Metered().ask(1, 1, hostile(5)).ask(2, 1, hostile(9)));
  for (const format of ["table", "json", "csv", "markdown"]) {
    const text = await output("limits", home, "--format", format);
    expect([text.includes("\u001b"), text.includes("\u009b")]).toEqual([false, false]);
    expect(/shop|Go on/.test(text)).toBe(format === "table");
  }
});
