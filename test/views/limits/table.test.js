import { expect, test } from "vitest";
import { both, homeOf, limits, Metered } from "../../analysis/limits/metered.js";
import { inspect, json, output, unwrapped } from "../../support/cli.js";

test("golden output: a window with a steep rise and an idle one, which runs out", async () => {
  const shop = new Metered();
  for (let step = 0; step < 40; step++) shop.ask(1 + step, 1000 * (step + 1), limits(5 + Math.floor(step ** 2 / 30)));
  const home = homeOf(shop.ask(120, 500, limits(98)).refused(121));
  await expect((await output("limits", home)).replaceAll(home, "HOME")).toMatchFileSnapshot("golden/limits.txt");
});

test("the commands that it names cover the window, in the user's time zone", async () => {
  const rollout = new Metered().ask(1, 7, limits(50)).ask(210, 4000, limits(5, { resets: 510 }));
  rollout.ask(211, 321, limits(100, { resets: 510 })).ask(520, 9, limits(1, { resets: 820 }));
  const env = { CODEX_HOME: homeOf(rollout) };
  const text = await output("limits", "--timezone", "Asia/Tokyo", { env });
  for (const command of ["context", "savings"]) {
    const selection = new RegExp(`^  inspect ${command} (.*)$`, "m").exec(text)[1].split(" ");
    expect((await json("sessions", ...selection, { env })).usage.total).toBe(4321);
    expect((await inspect(command, ...selection, { env })).status).toBe(0);
  }
});

test.each([
  ["the fuller of the current windows", [both(10, 60)], [], /^The weekly limit had reached 60%/],
  ["the window that ran out", [both(100, 60)], [], /^The 5-hour limit had run out/],
  ["the one that is asked for", [both(100, 60)], ["--window", "weekly"], /^The weekly limit/],
])("it leads with %s", async (_, [reading], args, expected) => {
  expect(await output("limits", homeOf(new Metered().ask(1, 1, reading)), ...args)).toMatch(expected);
});

test("a window that ran out days ago is a command away", async () => {
  const home = homeOf(new Metered().ask(1, 1, limits(100)).ask(5000, 1, limits(3, { resets: 5300 })));
  const text = await output("limits", home);
  expect(text).toMatch(/^The 5-hour limit had reached 3%/);
  expect(await output(.../inspect (limits .*)/.exec(text)[1].split(" "))).toMatch(/^The 5-hour limit had run out/);
});

test("a length that no window has is refused, with those that there are", async () => {
  const { status, stderr } = await inspect("limits", homeOf(new Metered().ask(1, 1, both(1, 1))), "--window", "1d");
  expect([status, unwrapped(stderr)]).toEqual([1, expect.stringContaining("5-hour limit and weekly limit")]);
});

test("one point gets no chart and no suspect", async () => {
  expect(await output("limits", homeOf(new Metered().ask(1, 1, limits(0)).ask(2, 1, limits(1))))).not.toMatch(
    /│|Steep/,
  );
});

test("the running week stays listed behind many five-hour windows", async () => {
  const rollout = new Metered().ask(1, 1, limits(5, { minutes: 10_080, resets: 9000 }));
  for (let n = 1; n <= 12; n++) rollout.ask(310 * n, 1, limits(n, { resets: 310 * n + 250 }));
  const home = homeOf(rollout);
  expect(await output("limits", home)).toMatch(/^weekly .*^6 of 13 windows are listed/ms);
  expect((await json("limits", home)).windows).toHaveLength(13);
  expect(await json("limits", home, "--limit", "2")).toMatchObject({
    windows: { length: 2 },
    omitted: { windows: 11 },
  });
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
