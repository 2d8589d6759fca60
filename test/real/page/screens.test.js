import { expect, test } from "vitest";
import { json } from "../../support/cli.js";
import { EXAMPLE, fileWith, recording } from "../../support/files.js";
import { Rollout } from "../../support/rollout.js";
import { columnOf, eventually, factsIn, goTo, open, rowsOf, WITH_NOTICES } from "./browser.js";

const TABS = ["#turns", "#requests", "#context", "#cache", "#time", "#explain", "#overview"];
const DETAILS = ["#turn/1", "#request/1.1", "#item/0"];

const ODD_RECORDINGS = [
  "0.29.0-resume",
  "0.125.0-two-writers",
  "0.177.3-compact-remote-unusable",
  "0.177.3-fork-earlier-turn",
  "0.177.3-review",
];

const numbers = (cells) => cells.map((cell) => Number(cell.replaceAll(",", "")));
const sumOf = async (cells) => numbers(await cells.allInnerTexts()).reduce((a, b) => a + b, 0);

/** How many pixels of the chart have one of the style sheet's colours. */
const pixelsOf = (page, name) =>
  page.evaluate((variable) => {
    const canvas = document.querySelector("canvas");
    const colour = Number.parseInt(getComputedStyle(document.body).getPropertyValue(variable).slice(1), 16);
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    let pixels = 0;
    for (let at = 0; at < data.length; at += 4)
      pixels += Number(((data[at] << 16) | (data[at + 1] << 8) | data[at + 2]) === colour);
    return pixels;
  }, `--${name}`);

test("the chart is drawn in light colours, and in dark ones when the system changes", async () => {
  const page = await open(WITH_NOTICES);
  for (const [colorScheme, background] of [
    ["light", "rgb(255, 255, 255)"],
    ["dark", "rgb(20, 23, 28)"],
  ]) {
    await page.emulateMedia({ colorScheme });
    for (const name of ["instructions", "reasoning", "tool-output", "summary", "compaction", "notice"])
      await eventually(() => pixelsOf(page, name)).toBeGreaterThan(5);
    expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe(background);
  }
});

test("every category has its total, and they add up to the input", async () => {
  const page = await open([EXAMPLE], { hash: "#context" });
  expect(await sumOf(page.locator(".breakdown td:nth-child(2)"))).toBe(198_291);
});

test("a compaction shows the context before and after, what was kept, and what it used", async () => {
  const page = await open([EXAMPLE], { hash: "#request/4.2" });
  const card = page.locator(".card.compaction");
  const facts = await factsIn(card);
  expect(facts["Tokens it used"]).toBe("25,588");
  const [before, after] = numbers([facts["Context before"], facts["Context after"]]);
  expect(before).toBeGreaterThan(after);
  expect(await sumOf(card.locator(".breakdown td:nth-child(2)"))).toBe(after);
  await card.getByRole("link", { name: "request 4.3" }).click();
  await eventually(async () => (await factsIn(page.locator(".lead"))).Input).toBe(facts["Context after"]);
});

test("a new context window is shown like a compaction that used nothing", async () => {
  const rollout = new Rollout().chat([9000, 10], [9000, 10]).turn();
  const content = [{ type: "input_text", text: "<context_window>2</context_window>" }];
  rollout.compacted({ replacement_history: [{ type: "message", role: "developer", content }] });
  const page = await open([fileWith(rollout.answer().count([11_000, 20], [2000, 10]).end())], { hash: "#context" });
  await rowsOf(page, "Compactions").click();
  await eventually(() => factsIn(page.locator(".card.compaction"))).toEqual({
    "Context before": "9,010",
    "Context after": "2,000",
    "Tokens it used": "none",
  });
});

test("a notice shows its use cases and reasons, and its place in the waterfall", async () => {
  const page = await open(WITH_NOTICES, { hash: "#turn/4" });
  expect(await page.locator(".card.notice").innerText()).toMatch(/Use cases: cyber\s+Reasons: user_risk/);
  expect(await page.locator(".track .notice").count()).toBe(2);
});

test("a cache miss stands out, and leads to its turn and its cause", async () => {
  const rollout = new Rollout()
    .chat([30_000, 10], [30_000, 10])
    .chat([60_100, 20], [30_100, 10], { model: "gpt-5.5" })
    .chat([90_300, 30, 30_080], [30_200, 10, 30_080], { model: "gpt-5.5" });
  const page = await open([fileWith(rollout)]);
  expect(await page.locator(".highlights").innerText()).toContain("of uncached input came from 1 cache miss");
  await page.locator(".highlights").getByRole("link", { name: "Turn 2" }).click();
  await rowsOf(page, "Misses of Turn 2").click();
  await eventually(() => factsIn(page.locator(".card.miss"))).toMatchObject({
    Cause: "model changed",
    Cached: "nothing",
  });
});

test("the overview says how far each limit moved", async () => {
  const limits = (used_percent) => ({
    rate_limits: { primary: { used_percent, window_minutes: 300, resets_at: 1_772_460_000 } },
  });
  const rollout = new Rollout().turn().answer().count([100, 10], [100, 10], limits(40)).end();
  const page = await open([fileWith(rollout.turn().answer().count([300, 20], [200, 10], limits(55)).end())]);
  expect(await page.locator("figcaption").allInnerTexts()).toEqual(["5-hour limit 40% → 55%"]);
});

test("a turn's time is split as in the JSON report", async () => {
  const page = await open([EXAMPLE], { hash: "#turn/1" });
  const { modelMs, toolsMs } = (await json(EXAMPLE)).threads[0].turns[0].time;
  expect((await page.locator(".split b").allInnerTexts()).slice(0, 2)).toEqual([`${modelMs}ms`, `${toolsMs}ms`]);
});

test("what the rollout does not hold reads as unknown, never as zero", async () => {
  const page = await open([recording("0.29.0-basic")]);
  expect((await factsIn(page)).Tokens).toBe("not recorded");
  await goTo(page, "#turn/1");
  expect(new Set(await columnOf(page, "Spans of Turn 1", "Time"))).toContain("unknown");
  expect(await page.locator("main").innerText()).not.toContain("0ms");
});

test("markup in a prompt, a command or an output is shown as text", async () => {
  const markup = '</script><img src="http://127.0.0.1:9/x" onerror="document.title=1"><u>$& secret</u>';
  const rollout = new Rollout().turn(markup).call("c1", markup).count([100, 10], [100, 10]).result("c1", markup);
  const page = await open([fileWith(rollout.answer(markup).count([300, 30], [200, 20]).end()), "--content"]);
  for (const hash of [...TABS, "#item/1", "#request/1.2", "#turn/1"]) {
    await goTo(page, hash);
    expect(await page.locator("main :is(img, u, script)").count()).toBe(0);
  }
  expect(await page.locator(".lead pre").textContent()).toBe(markup);
});

test("at 390 px no screen scrolls sideways or cuts a figure, and a tap opens a row", async () => {
  const page = await open([...WITH_NOTICES, "--content", "--cost"], {
    viewport: { width: 390, height: 844 },
    hasTouch: true,
  });
  for (const hash of [...DETAILS, "#turn/4", "#request/4.2", ...TABS]) {
    await goTo(page, hash);
    const tooWide = await page.evaluate(() =>
      [document.documentElement, ...document.querySelectorAll(".rows .number")]
        .filter((node) => node.scrollWidth > node.clientWidth)
        .map((node) => node.textContent.slice(0, 40)),
    );
    expect(tooWide, hash).toEqual([]);
  }
  await page.locator(".leads").first().tap();
  await eventually(() => page.url()).toMatch(/#turn\/4$/);
});

test.each(ODD_RECORDINGS)("every screen of %s is drawn", async (name) => {
  const page = await open([recording(name)]);
  for (const hash of [...DETAILS, ...TABS]) {
    await goTo(page, hash);
    expect(await page.locator("main").innerText(), hash).not.toMatch(/^\s*$|NaN|undefined|null|Infinity/);
  }
});
