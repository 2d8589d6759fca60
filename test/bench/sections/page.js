// How long the page takes to build and to open, for a short, a long and a very long session.
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { launchChromium } from "../../real/page/chromium.js";
import { manyTurns } from "../homes.js";
import { alternate, memory, seconds, summary } from "../measure.js";

const TURNS = [20, 2000, 20_000];

/** From the start of the navigation until the first frame with the overview in it has been drawn. */
async function opening(browser, file) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
  await page.addInitScript(() => {
    window.drawn = new Promise((resolve) =>
      addEventListener("load", () => requestAnimationFrame(() => setTimeout(() => resolve(performance.now())))),
    );
  });
  await page.goto(pathToFileURL(file).href);
  const ms = await page.evaluate(() => window.drawn);
  await page.locator("tbody a").first().waitFor();
  await page.context().close();
  return { seconds: ms / 1000, megabytes: 0 };
}

async function openings(files, runs) {
  const browser = await launchChromium();
  try {
    const results = files.map(() => []);
    // The first page also starts the browser's renderer.
    await opening(browser, files[0]);
    for (let run = 0; run < runs; run++)
      for (const [index, file] of files.entries()) results[index].push(await opening(browser, file));
    return results.map(summary);
  } finally {
    await browser.close();
  }
}

export default async function page({ built, inspect, scratch, runs, fewerRuns, show }) {
  const files = TURNS.map((turns) => path.join(scratch, `page-${turns}.html`));
  const homes = TURNS.map((turns) => built(`turns-${turns}`, (home) => manyTurns(home, turns)).home);
  const builds = await alternate(
    homes.map((home, index) => inspect(home, "--html", files[index])),
    fewerRuns,
  );
  const opened = await openings(files, runs);
  const withRatio = (results, index) =>
    seconds(results[index]) +
    (index > 0 ? `, ${(results[index].seconds / results[index - 1].seconds).toFixed(1)}×` : "");
  show([
    ["The page's turns", "Building, and its ratio to the row above", "Memory", "Size", "Opening, and its ratio"],
    ...TURNS.map((turns, index) => [
      turns.toLocaleString("en-US"),
      withRatio(builds, index),
      memory(builds[index]),
      `${(fs.statSync(files[index]).size / 1e6).toFixed(1)} MB`,
      withRatio(opened, index),
    ]),
  ]);
}
