// Opens pages in a real headless Chromium. A test fails if its page logs an error or asks for anything but itself.
import path from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { output } from "../../support/cli.js";
import { EXAMPLE, example, fileWith, folderWith } from "../../support/files.js";
import { Rollout } from "../../support/rollout.js";
import { launchChromium } from "./chromium.js";

export const WITH_NOTICES = [EXAMPLE, "--with", example("app-server.jsonl")];

let browser;
const problems = [];

/** Each test file calls this, since the files of one process share this module. */
export function useBrowser() {
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());
  afterEach(async () => {
    for (const context of browser.contexts()) await context.close();
    expect(problems.splice(0)).toEqual([]);
  });
}

export async function open(args, { hash = "", ...options } = {}) {
  const file = path.join(folderWith(), "page.html");
  await output(...args, "--html", file);
  const { href } = pathToFileURL(file);
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, ...options });
  page.setDefaultTimeout(20_000);
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("request", (request) => request.url().startsWith(href) || problems.push(`request for ${request.url()}`));
  await page.goto(href + hash);
  return page;
}

/** Goes to an address within the page, and waits until its screen is drawn. */
export const goTo = (page, hash) =>
  page.evaluate(
    (next) =>
      new Promise((resolve) => {
        addEventListener("hashchange", resolve, { once: true });
        location.hash = next;
      }).then(() => {}),
    hash,
  );

/** A phone, as `open` takes it. */
export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };

export const numbers = (cells) => cells.map((cell) => Number(cell.replace(/[~,]/g, "")));

export const eventually = (read, message) => expect.poll(read, { timeout: 20_000, message });

export const heading = (page) => page.locator(".heading h2").innerText();

export const rowsOf = (page, table) => page.getByRole("table", { name: table, exact: true }).locator("tbody tr");

/** The cells of one column of a table, as far as they are drawn. */
export const columnOf = (page, table, title) =>
  page.getByRole("table", { name: table, exact: true }).evaluate((node, wanted) => {
    const place = [...node.querySelectorAll("th")].findIndex((head) => head.textContent === wanted);
    return [...node.querySelectorAll("tbody tr")].map((row) => row.cells[place].textContent.trim());
  }, title);

/** The figures in the cards of some part of the page, by their names. */
export const factsIn = (locator) =>
  locator
    .locator(".facts > div")
    .evaluateAll((cards) =>
      Object.fromEntries(cards.map(({ children: [name, value] }) => [name.textContent, value.firstChild.textContent])),
    );

/** The middle of one of the chart's bars, from 0. */
export async function barAt(page, place, bars) {
  const { x, y, width, height } = await page.locator(".u-over").boundingBox();
  return [x + (width * (place + 0.5)) / bars, y + height - 5];
}

/** Each turn has one request of 30,000 tokens or a few more. All are cached, but for the first and those in `misses`. */
export function cachedSession(turns, misses) {
  const rollout = new Rollout();
  let total = [0, 0, 0];
  for (let turn = 1; turn <= turns; turn++) {
    const last = [30_000 + 5 * turn, 1, turn === 1 || misses.includes(turn) ? 0 : 29_995 + 5 * turn];
    total = total.map((tokens, part) => tokens + last[part]);
    rollout.chat(total, last);
  }
  return fileWith(rollout);
}

/** Turn `n` has one request, with an input of 1,000 + `n` tokens. Turn 1,234 alone has a large output. */
export function longSession(turns) {
  const rollout = new Rollout();
  const total = [0, 0];
  for (let turn = 1; turn <= turns; turn++) {
    const last = [1000 + turn, turn === 1234 ? 50_000 : 1];
    total[0] += last[0];
    total[1] += last[1];
    rollout.chat([...total], last);
  }
  return fileWith(rollout);
}
