// Opens the page in a real headless Chromium: the one on the PATH, or CHROMIUM_BIN.
import { execFileSync } from "node:child_process";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { exec } from "../../support/cli.js";
import { EXAMPLE, example, fileWith, folderWith, readText, recording } from "../../support/files.js";
import { Rollout } from "../../support/rollout.js";

let browser;
let problems = [];

beforeAll(async () => {
  const executablePath = process.env.CHROMIUM_BIN ?? execFileSync("which", ["chromium"]).toString().trim();
  browser = await chromium.launch({ executablePath });
});
afterAll(() => browser?.close());
afterEach(() => expect(problems).toEqual([]));

async function open(args, colorScheme = "light") {
  const file = path.join(folderWith(), "page.html");
  expect((await exec([...args, "--html", file])).status).toBe(0);
  const { href } = pathToFileURL(file);
  const page = await browser.newPage({ colorScheme });
  problems = [];
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("request", (request) => request.url() === href || problems.push(`request for ${request.url()}`));
  await page.goto(href);
  return { page, html: readText(file) };
}

/** How many pixels of the chart have a category's colour. */
const pixelsOf = (page, category) =>
  page.evaluate((name) => {
    const canvas = document.querySelector("canvas");
    const colour = Number.parseInt(getComputedStyle(document.body).getPropertyValue(`--${name}`).slice(1), 16);
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    let pixels = 0;
    for (let at = 0; at < data.length; at += 4)
      pixels += Number(((data[at] << 16) | (data[at + 1] << 8) | data[at + 2]) === colour);
    return pixels;
  }, category);

test.each([
  ["light", "rgb(255, 255, 255)"],
  ["dark", "rgb(20, 23, 28)"],
])("every part is drawn in %s", async (scheme, background) => {
  const { page } = await open([EXAMPLE, "--with", example("app-server.jsonl")], scheme);
  for (const category of ["instructions", "reasoning", "tool-output", "summary", "compaction", "notice"]) {
    await expect.poll(() => pixelsOf(page, category), { message: category }).toBeGreaterThan(5);
  }
  expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe(background);
  expect(await page.locator("#turns .total").innerText()).toContain("217,348");
  expect(await page.locator("#waterfall :is(.compact, .install, .notice)").count()).toBe(4);
  expect(await page.locator("#reconciliation").innerText()).toContain("-25,588");
  expect(await page.locator("#items tbody tr").count()).toBe(25);
});

test("the keyboard reads the chart and opens a turn", async () => {
  const { page } = await open([EXAMPLE]);
  for (const key of ["Tab", "Tab", "Home", "ArrowRight"]) await page.keyboard.press(key);
  await expect.poll(() => page.locator(".u-legend").innerText()).toContain("2, turn 1");
  for (const key of ["Tab", "Enter"]) await page.keyboard.press(key);
  expect(await page.locator(".detail").innerText()).toMatch(/7,922.*8,809.*9,361/s);
});

test("markup in a prompt is shown as text, and only with --content", async () => {
  const markup = '</script><img src="http://127.0.0.1:9/x" onerror="document.title=1"><b>$& secret</b>';
  const file = fileWith(
    new Rollout()
      .turn(markup)
      .call("c1", markup)
      .count([100, 10], [100, 10])
      .result("c1", markup)
      .answer(markup)
      .count([300, 30], [200, 20])
      .end(),
  );
  const { page } = await open([file, "--content"]);
  expect(await page.locator("#turns button").first().textContent()).toBe(`Turn 1: ${markup}`);
  expect(await page.locator("main :is(img, b, script)").count()).toBe(0);
  expect((await open([file])).html).not.toMatch(/secret|srv\/shop/);
});

test("5,000 requests are drawn without building their rows", async () => {
  const rollout = new Rollout().turn();
  for (let n = 1; n <= 5000; n++) {
    if (n % 50 === 0) rollout.end().turn();
    rollout
      .call(`c${n}`)
      .count([9000 * n, n], [9000, 1])
      .result(`c${n}`);
  }
  const { page } = await open([fileWith(rollout.end())]);
  await expect.poll(() => pixelsOf(page, "instructions")).toBeGreaterThan(1000);
  expect(await page.locator("tr").count()).toBeLessThan(400);
});

test("a session without usage still gives a page", async () => {
  const { page } = await open([recording("0.29.0-basic")]);
  expect(await page.locator("header").innerText()).toContain("not recorded");
});
