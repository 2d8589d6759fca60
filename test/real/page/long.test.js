import { beforeAll, expect, test } from "vitest";
import { barAt, columnOf, eventually, heading, longSession, open, rowsOf } from "./browser.js";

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

test("Back returns to the same order, place and row", async () => {
  const page = await open([file], { hash: "#turns" });
  await page.getByRole("button", { name: "Input" }).click();
  await page.evaluate(() => scrollTo(0, 20_000));
  await eventually(() => firstCellAt(page, 600)).toMatch(/^1\d{3}$/);
  const turn = await firstCellAt(page, 600);
  await page.mouse.click(640, 600);
  await eventually(() => heading(page)).toBe(`Turn ${turn}`);
  await page.goBack();
  await eventually(() => firstCellAt(page, 600)).toBe(turn);
  expect((await page.locator(":focus").innerText()).trim()).toBe(turn);
});

test("sorting, the filter and the End key reach rows that were never drawn", async () => {
  const page = await open([file], { hash: "#turns" });
  await rowsOf(page, "Turns").first().getByRole("link").press("End");
  expect((await page.locator(":focus").innerText()).trim()).toBe("2000");
  await page.getByRole("button", { name: "Total" }).click();
  await page.evaluate(() => scrollTo(0, 0));
  await eventually(async () => (await columnOf(page, "Turns", "Turn"))[0]).toBe("1234");
  await page.getByRole("searchbox").fill("777");
  expect(await columnOf(page, "Turns", "Turn")).toEqual(["1777", "777"]);
});

test("the chart closes in on a chosen request, so that its neighbours can be clicked", async () => {
  const page = await open([file], { hash: "#request/1000.1" });
  // Sixty requests are shown on either side.
  await page.mouse.click(...(await barAt(page, 61, 121)));
  await eventually(() => heading(page)).toBe("Request 1001.1");
});
