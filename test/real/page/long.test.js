import { beforeAll, expect, test } from "vitest";
import { fileWith } from "../../support/files.js";
import { Rollout } from "../../support/rollout.js";
import {
  barAt,
  cachedSession,
  columnOf,
  eventually,
  goTo,
  heading,
  longSession,
  open,
  PHONE,
  rowsOf,
  useBrowser,
} from "./browser.js";

useBrowser();

let file;
beforeAll(() => {
  file = longSession(2000);
});

const firstCellAt = (page, y) =>
  page.evaluate((top) => document.elementFromPoint(640, top).closest("tr")?.cells[0].textContent.trim(), y);

test("only the rows near the screen are drawn, and each stands where it would among all", async () => {
  const page = await open([file], { hash: "#turns" });
  const { y } = await rowsOf(page, "Turns").first().boundingBox();
  // A row is 30 px high, so this brings the middle of turn 1,501 to a height of 600 px.
  await page.evaluate((top) => scrollTo(0, top), y + 1500 * 30 + 15 - 600);
  await eventually(() => firstCellAt(page, 600)).toBe("1501");
  expect(await rowsOf(page, "Turns").count()).toBeLessThan(100);
});

const RETURNS = {
  Back: (page) => page.goBack(),
  Escape: (page) => page.keyboard.press("Escape"),
  "a reload and Back": (page) => page.reload().then(() => page.goBack()),
  "a reload and Escape": (page) => page.reload().then(() => page.keyboard.press("Escape")),
  "Back and a reload": (page) => page.goBack().then(() => page.reload()),
};

/** All that the user has set on a screen. */
const placeOf = (page) =>
  page.evaluate(() => ({
    address: location.hash,
    scrollY,
    sorted: [...document.querySelectorAll("[aria-sort]")].map((head) => `${head.textContent} ${head.ariaSort}`),
    filters: [...document.querySelectorAll("input")].map((input) => input.value),
    chart: document.querySelector(".controls").textContent,
    mode: document.querySelector("[aria-pressed=true]").textContent,
    table: document.activeElement.closest("table")?.ariaLabel,
    row: document.activeElement.closest("tr")?.textContent,
  }));

// Neither table is where the heading's links lead, and both screens ask for the other mode of the chart.
test.each([
  ["#overview", "Costliest turns", "Input"],
  ["#context", "Items", "Line"],
])("%s is as it was left, by every way back", async (hash, name, column) => {
  const page = await open([file], { hash });
  const table = page.locator(".rows", { has: page.getByRole("table", { name, exact: true }) });
  await page.getByRole("button", { name: "By cache" }).click();
  await page.mouse.move(...(await barAt(page, 1, 10)));
  await page.mouse.down();
  await page.mouse.move(...(await barAt(page, 5, 10)));
  await page.mouse.up();
  if (hash === "#overview") await table.getByRole("button", { name: "Show all" }).click();
  await table.getByRole("button", { name: column }).click();
  await table.getByRole("searchbox").fill("7");
  await page.evaluate(() => scrollTo(0, 5000));
  await eventually(() => firstCellAt(page, 600)).toBeTruthy();
  await page.evaluate(() => document.elementFromPoint(640, 600).closest("tr").querySelector("a").focus());
  const place = await placeOf(page);
  expect(place).toMatchObject({
    scrollY: 5000,
    mode: "By cache",
    table: name,
    chart: expect.stringContaining("Show all"),
  });

  for (const [way, goBack] of Object.entries(RETURNS)) {
    await page.mouse.click(640, 600);
    await page.locator(".heading").waitFor();
    await goBack(page);
    await eventually(() => placeOf(page), way).toEqual(place);
  }
});

test("the filter finds the rows that show a text, and no others", async () => {
  const page = await open([file], { hash: "#turns" });
  // Turn 500 has that input, and turn 499 that total.
  await page.getByRole("searchbox").fill("1,500");
  expect(await columnOf(page, "Turns", "Turn")).toEqual(["499", "500"]);
  expect(await page.locator("mark").allInnerTexts()).toContain("1,500");

  // Each turn takes 6,000 ms, which its row shows as 6.0s and as a bar.
  await goTo(page, "#time");
  await page.getByRole("searchbox").fill("600");
  expect(await columnOf(page, "Time by turn", "Turn")).toEqual(["600", "1600"]);
});

test("a match at the end of a long prompt is brought into view", async () => {
  const rollout = new Rollout();
  for (let turn = 1; turn <= 50; turn++)
    rollout
      .turn(`${"Go on. ".repeat(60)}${turn === 9 ? "Needle" : ""}`)
      .answer()
      .count([100 * turn, turn], [100, 1])
      .end();
  const page = await open([fileWith(rollout), "--content"], { hash: "#turns" });
  await page.getByRole("searchbox").fill("needle");
  const [mark, cell] = [await page.locator("mark").boundingBox(), await page.locator("td:has(mark)").boundingBox()];
  expect(mark.x + mark.width).toBeLessThan(cell.x + cell.width);
});

test("a click on a spike of a crowded chart opens the request that is drawn", async () => {
  // About four requests share a bar, and these stand at each place in theirs.
  const misses = [401, 802, 1203, 1604];
  const page = await open([cachedSession(2000, misses)], { hash: "#cache" });
  const spikes = await page.evaluate(() => {
    const canvas = document.querySelector("canvas");
    const { data } = canvas.getContext("2d").getImageData(0, canvas.height / 2, canvas.width, 1);
    const isUncached = (x) => data[4 * x] > 200 && data[4 * x + 2] < 80;
    const { left } = canvas.getBoundingClientRect();
    return Array.from({ length: canvas.width }, (_, x) => x).flatMap((x) =>
      isUncached(x) && !isUncached(x - 1) ? left + x : [],
    );
  });
  const [, y] = await barAt(page, 0, 1);
  for (const mode of ["By cache", "By content"]) {
    await page.getByRole("button", { name: mode }).click();
    for (const [place, turn] of misses.entries()) {
      // The first spike is the first request, which nothing was cached for.
      await page.mouse.click(spikes[place + 1], y);
      await eventually(() => heading(page)).toBe(`Request ${turn}.1`);
      await page.goBack();
      await rowsOf(page, "Cache misses").first().waitFor();
    }
  }
});

test("on a phone, a drag and a pinch zoom the chart, and a tap opens a bar", async () => {
  const page = await open([file], { hash: "#requests", ...PHONE });
  const screen = await page.context().newCDPSession(page);
  const { x, y, width } = await page.locator(".u-over").boundingBox();
  const touch = (type, shares) =>
    screen.send("Input.dispatchTouchEvent", {
      type,
      touchPoints: shares.map((share, id) => ({ x: x + share * width, y: y + 80, id })),
    });
  async function gesture(from, to) {
    await touch("touchStart", from);
    for (const way of [0.5, 1])
      await touch(
        "touchMove",
        from.map((share, id) => share + way * (to[id] - share)),
      );
    await touch("touchEnd", []);
  }
  async function firstTurnShown() {
    await page.locator(".plot").press("Home");
    return Number(/Request (\d+)/.exec(await page.locator(".readout").innerText())[1]);
  }
  // A pixel is six requests at first.
  const near = (turn) => expect.closeTo(turn, -1.5);
  await gesture([0.25], [0.75]);
  await eventually(firstTurnShown).toEqual(near(500));
  await gesture([0.4, 0.6], [0.1, 0.9]);
  await eventually(firstTurnShown).toEqual(near(875));
  await gesture([0.1, 0.9], [0.4, 0.6]);
  await eventually(firstTurnShown).toEqual(near(500));
  await page.touchscreen.tap(x + width / 2, y + 80);
  expect(Number(/\d+/.exec(await heading(page))[0])).toEqual(near(1000));
});

test("sorting, the filter and the End key reach rows that were never drawn", async () => {
  const page = await open([file], { hash: "#turns" });
  await rowsOf(page, "Turns").first().getByRole("link").press("End");
  expect((await page.locator(":focus").innerText()).trim()).toBe("2000");
  await page.getByRole("button", { name: "Total" }).click();
  await page.evaluate(() => scrollTo(0, 0));
  await eventually(async () => (await columnOf(page, "Turns", "Turn"))[0]).toBe("1234");
  await page.getByRole("searchbox").fill("1777");
  expect(await columnOf(page, "Turns", "Turn")).toEqual(["1777"]);
});

test("the chart closes in on a chosen request, so that its neighbours can be clicked", async () => {
  const page = await open([file], { hash: "#request/1000.1" });
  // Sixty requests are shown on either side.
  await page.mouse.click(...(await barAt(page, 61, 121)));
  await eventually(() => heading(page)).toBe("Request 1001.1");
});
