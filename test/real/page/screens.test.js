import { expect, test } from "vitest";
import { json } from "../../support/cli.js";
import { add, EXAMPLE, example, fileWith, readText, recording } from "../../support/files.js";
import { Rollout } from "../../support/rollout.js";
import {
  columnOf,
  eventually,
  factsIn,
  goTo,
  numbers,
  open,
  PHONE,
  rowsOf,
  useBrowser,
  WITH_NOTICES,
} from "./browser.js";

useBrowser();

const TABS = ["#turns", "#requests", "#context", "#cache", "#time", "#explain", "#overview"];
const DETAILS = ["#turn/1", "#request/1.1", "#item/0", "#call/2", "#category/0", "#tool/0"];

const ODD_RECORDINGS = [
  "0.29.0-resume",
  "0.125.0-two-writers",
  "0.177.3-compact-remote-unusable",
  "0.177.3-fork-earlier-turn",
  "0.177.3-review",
];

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
  expect(await card.locator("h2").innerText()).toContain("(remote, in the turn)");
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

test("a notice shows its time, its line in the capture, the offered model and its place in the waterfall", async () => {
  const notices = readText(example("app-server.jsonl"))
    .split("\n")
    .flatMap((text, index) => (text.includes("safetyBuffering") ? { ...JSON.parse(text), line: index + 1 } : []))
    .map(({ emittedAtMs, line }) => ({
      time: new Date(emittedAtMs).toISOString().slice(0, 19).replace("T", " "),
      line,
    }));
  const page = await open(WITH_NOTICES, { hash: "#turn/4", timezoneId: "UTC" });
  const lines = await page.locator(".card.notice .byline").allTextContents();
  expect(lines).toEqual(
    notices.map(({ time, line }) =>
      expect.stringMatching(`^${time}.*cyber.*user_risk.*Offered model: gpt-5.6-luna.*line ${line} of the capture`),
    ),
  );
  expect(await page.locator(".track .notice").count()).toBe(2);

  await goTo(page, "#time");
  expect(await columnOf(page, "Notices", "Time")).toEqual(notices.map(({ time }) => time));
  expect(await columnOf(page, "Notices", "Line")).toEqual(notices.map(({ line }) => `${line} of the capture`));
  expect(await columnOf(page, "Notices", "Offered model")).toEqual(["gpt-5.6-luna", "gpt-5.6-luna"]);
});

test("without a capture, the page says that notices were not captured", async () => {
  const page = await open([EXAMPLE]);
  for (const hash of ["#time", "#overview"]) {
    await goTo(page, hash);
    expect(await page.locator("main").innerText()).toContain("SafetyBuffering notices: not captured.");
  }
});

test("the overview has Codex's own figure, which leads to its account", async () => {
  // Codex shows uncached input plus output: 3,000 - 900 + 30.
  const page = await open([
    fileWith(new Rollout().chat([1000, 10], [1000, 10]).chat([3000, 30, 900], [2000, 20, 900])),
  ]);
  expect(await factsIn(page)).toMatchObject({ Tokens: "3,030", "Codex shows": "2,130" });
  await page.getByRole("link", { name: "2,130" }).click();
  expect(await page.locator(".account .total .number").first().innerText()).toBe("2,130");
  expect(await page.locator("h3").first().innerText()).toBe("What /status and the exit line show");
});

test("an item without text says why, and speaks of no command that is not there", async () => {
  const rollout = new Rollout()
    .turn()
    .reasoning()
    .call("c1")
    .count([9000, 100, 0, 80], [9000, 100, 0, 80])
    .result("c1", "");
  const file = fileWith(rollout.answer().count([18_105, 110, 0, 80], [9105, 10]).end());
  const reasons = {
    "base instructions and tool definitions": "beyond the items in the rollout",
    reasoning: "keeps the model's reasoning to itself",
  };
  for (const flags of [["--content"], []]) {
    const page = await open([file, ...flags], { hash: "#context" });
    for (const [name, reason] of Object.entries(reasons)) {
      await rowsOf(page, "Items").getByRole("link", { name, exact: true }).click();
      await page.locator(".heading").waitFor();
      expect(await page.locator(".body").innerText()).toContain(reason);
      expect(await page.locator(".body").innerText()).not.toMatch(/--content|above/);
      await page.goBack();
    }
    await rowsOf(page, "Items")
      .getByRole("link", { name: /output/ })
      .click();
    await eventually(() => page.locator(".body").innerText()).toContain(
      flags.length > 0 ? "it is empty" : "only with --content",
    );
  }
});

test("every time is in the reader's zone, which the heading names", async () => {
  const page = await open([withLimits()], { timezoneId: "Asia/Tokyo" });
  expect(await page.locator("h1").innerText()).toContain("2026-03-02 19:00:00 · times in Asia/Tokyo");
  for (const hash of ["#turn/1", "#request/2.1", "#overview"]) {
    await goTo(page, hash);
    const hours = (await page.locator("main").innerText()).match(/\d\d(?=:\d\d:)/g);
    expect(new Set(hours), hash).toEqual(new Set(["19"]));
  }
});

test("a line that is not in the session's own rollout comes with its file", async () => {
  const page = await open(WITH_NOTICES, { hash: "#turn/5" });
  expect(await page.locator(".lead .command").innerText()).toMatch(/^line \d+ of the rollout/);
  const [spans, lines] = [
    await columnOf(page, "Spans of Turn 5", "Span"),
    await columnOf(page, "Spans of Turn 5", "Line"),
  ];
  expect(lines[spans.indexOf("turn 5")]).toMatch(/^\d+$/);
  expect(lines[spans.indexOf("subagent 1")]).toMatch(/^\d+ of subagent 1$/);
  await goTo(page, "#explain");
  const ofUpdates = page.locator("h3:has-text('usage update in the capture') + .account").first();
  expect(await ofUpdates.innerText()).toMatch(/lines? [\d, ]+ of the capture/);
});

test("at 390 px, no two rows of a table read the same apart from their figures", async () => {
  const page = await open(WITH_NOTICES, PHONE);
  for (const [hash, table] of [
    ["#context", "Items"],
    ["#time", "Slowest"],
    ["#time", "Notices"],
    ["#request/3.1", "Items of a request"],
    ["#turn/2", "Spans of Turn 2"],
  ]) {
    if (!page.url().endsWith(hash)) await goTo(page, hash);
    const rows = await rowsOf(page, table).locator("td:first-child").allInnerTexts();
    expect(rows.length, table).toBeGreaterThan(1);
    expect([...new Set(rows)], table).toEqual(rows);
  }
});

test("a request's items add up to its input, also after some of them have shrunk", async () => {
  const rollout = new Rollout().turn().call("c1").count([1000, 20], [1000, 20]).result("c1", "word ".repeat(4000));
  rollout.call("c2").count([6000, 40], [5000, 20]).result("c2");
  const page = await open([fileWith(rollout.answer().count([10_700, 50], [4700, 10]).end())]);
  for (const [request, input] of [
    ["1.2", 5000],
    ["1.3", 4700],
  ]) {
    await goTo(page, `#request/${request}`);
    expect(add(numbers(await columnOf(page, "Items of a request", "Size")))).toBe(input);
  }
});

test("a failed turn says why, and a turn that a goal started says so", async () => {
  const rollout = new Rollout().chat([1000, 10], [1000, 10]).begin();
  rollout.message("user", '<codex_internal_context source="goal">Go on.').answer().count([3000, 30], [2000, 20]).end();
  rollout.turn().end({ error: { message: "No.", codex_error_info: "usage_limit_exceeded" } });
  const page = await open([fileWith(rollout)]);
  expect(await columnOf(page, "Costliest turns", "Notes")).toEqual([
    "started by a goal",
    "",
    "failed: stopped by the usage limit",
  ]);
  expect(await page.locator(".breakdown tr", { hasText: "a goal (1 turn)" }).innerText()).toContain("2,020");
  const highlight = page.locator(".highlights li", { hasText: "1 turn failed: stopped by the usage limit." });
  await highlight.getByRole("link", { name: "Turn 3" }).click();
  expect(await page.locator(".byline:has(.failed)").textContent()).toContain(
    `Failed: stopped by the usage limit.line ${rollout.lines.length} of the rollout`,
  );
});

test("the overview has the changes that `inspect savings` recommends", async () => {
  const rollout = new Rollout().turn().call("c0").count([5000, 20], [5000, 20]).result("c0", "word ".repeat(8000));
  for (let n = 1; n <= 20; n++)
    rollout
      .call(`c${n}`, `cat ${n}`)
      .count([5000 + 15_000 * n + 15 * n * (n + 1), 20 + 20 * n], [15_000 + 30 * n, 20])
      .result(`c${n}`);
  const file = fileWith(rollout.end());
  const [{ title, savedShare, config }] = (await json("savings", file)).changes;
  const page = await open([file]);
  const entry = await page.locator(".advice li", { hasText: title }).innerText();
  expect(entry).toContain(`${Math.round(100 * savedShare)}%`);
  expect(entry).toContain(config);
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

function withLimits() {
  const limits = (used_percent) => ({
    rate_limits: { primary: { used_percent, window_minutes: 300, resets_at: 1_772_460_000 } },
  });
  const rollout = new Rollout().turn().answer().count([100, 10], [100, 10], limits(40)).end();
  return fileWith(rollout.turn().answer().count([300, 20], [200, 10], limits(55)).end());
}

test("the overview says how far each limit moved, on a scale and with the percentage at either end", async () => {
  const page = await open([withLimits()], PHONE);
  expect(await page.locator("figcaption").allInnerTexts()).toEqual(["5-hour limit 40% → 55%"]);
  expect(await page.locator(".limit li").allInnerTexts()).toEqual(["100%", "50%", "0%"]);
  expect(await page.locator(".ends b").allInnerTexts()).toEqual(["40% used", "55% used"]);
});

test("a cost that leaves out an unpriced model is shown as a lower bound", async () => {
  const rollout = new Rollout()
    .chat([100_000, 0], [100_000, 0])
    .chat([200_000, 0], [100_000, 0], { model: "homemade" });
  const page = await open([fileWith(rollout), "--cost"]);
  // gpt-5.4 costs $2.50 for a million tokens of input.
  expect((await factsIn(page))["API-price equivalent"]).toBe("$0.25+");
  expect(await columnOf(page, "Costliest turns", "Cost")).toEqual(["$0.25", "unpriced"]);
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
  for (const hash of [...TABS, "#item/1", "#call/2", "#tool/0", "#request/1.2", "#turn/1"]) {
    await goTo(page, hash);
    expect(await page.locator("main :is(img, u, script)").count()).toBe(0);
  }
  expect(await page.locator(".lead pre").textContent()).toBe(markup);
});

test("at 390 px no screen scrolls sideways or cuts a figure, and a tap opens a row", async () => {
  const page = await open([...WITH_NOTICES, "--content", "--cost"], { ...PHONE, isMobile: false });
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
