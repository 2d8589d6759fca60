import { expect, test } from "vitest";
import { add, EXAMPLE, fileWith } from "../../support/files.js";
import { Rollout } from "../../support/rollout.js";
import { barAt, columnOf, eventually, factsIn, goTo, heading, numbers, open, rowsOf, useBrowser } from "./browser.js";

useBrowser();

/** The example's first thread has 17 requests, and its compaction is the tenth: 4.2. */
const BARS = 17;

test("clicks lead from the overview to a turn, a request, an item and its line, and Back retraces them", async () => {
  const page = await open([EXAMPLE]);
  await rowsOf(page, "Costliest turns").first().locator("td").last().click();
  await eventually(() => heading(page)).toBe("Turn 4");
  await page.getByRole("link", { name: "4.2", exact: true }).click();
  await eventually(() => heading(page)).toBe("Request 4.2");
  await rowsOf(page, "Items of a request").first().click();
  await eventually(() => heading(page)).toBe("reasoning");
  expect(await page.locator(".lead code").innerText()).toMatch(/^inspect show rollout-\*e3f50491\.jsonl \d+$/);

  for (const title of ["Request 4.2", "Turn 4"]) {
    await page.goBack();
    await eventually(() => heading(page)).toBe(title);
  }
  await page.goBack();
  await eventually(() => page.locator("nav [aria-current]").innerText()).toBe("Overview");
  await page.goForward();
  await eventually(() => heading(page)).toBe("Turn 4");
});

test("an address opens its screen, and one that names nothing opens the overview", async () => {
  expect(await heading(await open([EXAMPLE], { hash: "#request/1:1.2" }))).toBe("Request 1.2");
  const page = await open([EXAMPLE], { hash: "#turn/99" });
  expect((await factsIn(page)).Tokens).toBe("217,348");
});

test("a request has one number in the chart, the table and the waterfall, and pointing at one lights the others", async () => {
  const page = await open([EXAMPLE], { hash: "#turn/4" });
  await page.mouse.move(...(await barAt(page, 9, BARS)));
  await eventually(() => page.locator(".readout").innerText()).toMatch(/^Request 4\.2 · 25,024 input/);
  const lit = () => page.locator(".lit td:first-child").allInnerTexts();
  expect(await lit()).toEqual(["4.2", "turn 4", "4.2 compaction", "new history"]);

  await page.getByRole("link", { name: "4.3 model" }).hover();
  await eventually(() => page.locator(".readout").innerText()).toMatch(/^Request 4\.3/);
  const band = await page.locator(".band.pointed").boundingBox();
  expect(band.x + band.width / 2).toBeCloseTo((await barAt(page, 10, BARS))[0], -0.5);
});

test("a click on a bar opens its request, and a drag zooms without opening one", async () => {
  const page = await open([EXAMPLE], { hash: "#requests" });
  await page.mouse.move(...(await barAt(page, 8, BARS)));
  await page.mouse.down();
  await page.mouse.move(...(await barAt(page, 11, BARS)), { steps: 4 });
  await page.mouse.up();
  await page.getByRole("button", { name: "Show all" }).waitFor();
  expect(page.url()).toMatch(/#requests$/);
  await page.mouse.click(...(await barAt(page, 1, 4)));
  await eventually(() => heading(page)).toBe("Request 4.2");
});

test("a column sorts from the largest, then from the smallest, then not at all", async () => {
  const page = await open([EXAMPLE], { hash: "#turns" });
  const totals = async () => (await columnOf(page, "Turns", "Total")).map((cell) => Number(cell.replaceAll(",", "")));
  const inOrder = await totals();
  const rising = inOrder.toSorted((a, b) => a - b);
  for (const expected of [rising.toReversed(), rising, inOrder]) {
    await page.getByRole("button", { name: "Total" }).click();
    expect(await totals()).toEqual(expected);
  }
});

test("the keyboard alone reads the chart, moves through a table, steps between requests and returns", async () => {
  const page = await open([EXAMPLE], { hash: "#turns" });
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const tabTo = async (selector) => {
    for (let tabs = 0; tabs < 40 && (await page.locator(`${selector}:focus`).count()) === 0; tabs++) await press("Tab");
  };
  await tabTo(".plot");
  await press("Home", "ArrowRight");
  expect(await page.locator(".readout").innerText()).toMatch(/^Request 1\.2 ·/);
  await tabTo("tbody a");
  await press("ArrowDown", "ArrowDown", "Enter");
  await eventually(() => heading(page)).toBe("Turn 3");
  await tabTo("tbody a");
  for (const [key, title] of [
    ["Enter", "Request 3.1"],
    ["[", "Request 2.3"],
    ["Escape", "Turn 3"],
    ["[", "Turn 2"],
  ]) {
    await press(key);
    await eventually(() => heading(page)).toBe(title);
  }
});

test("a subagent's turn is reached from its parent's, and the chart follows", async () => {
  const page = await open([EXAMPLE], { hash: "#turn/5" });
  await page.locator(".lead .chips a").click();
  await eventually(() => heading(page)).toBe("Turn 1 of subagent 1");
  expect(await page.getByLabel("Thread").inputValue()).toBe("1");
  expect(await page.locator(".heading a").allInnerTexts()).toContain("Turn 5");
});

/** Turn 1 calls a tool and is interrupted, so only turn 2 carries the output. Nothing carries that of turn 2's call. */
function lateOutputs() {
  const rollout = new Rollout()
    .turn()
    .call("c1")
    .count([1000, 20], [1000, 20])
    .result("c1", "word ".repeat(400))
    .abort();
  rollout.turn().answer().call("c2").count([2500, 40], [1500, 20]).result("c2");
  return fileWith(rollout.abort());
}

const trailOf = (page) => page.locator(".heading li a").allInnerTexts();

test("up from a tool's call, and from its output, is the request that called it", async () => {
  const page = await open([lateOutputs()]);
  for (const turn of [1, 2]) {
    await goTo(page, `#turn/${turn}`);
    await page.getByRole("link", { name: "exec_command" }).click();
    await eventually(() => trailOf(page)).toEqual(["Turns", `Turn ${turn}`, `Request ${turn}.1`]);
  }
  await goTo(page, "#context");
  await page.getByRole("link", { name: "exec_command output" }).click();
  await eventually(() => trailOf(page)).toEqual(["Turns", "Turn 1", "Request 1.1"]);
  expect((await factsIn(page))["First request"]).toBe("2.1");

  const sent = await open([lateOutputs()], { hash: new URL(page.url()).hash });
  await sent.keyboard.press("Escape");
  await eventually(() => heading(sent)).toBe("Request 1.1");
});

test("no screen links to itself", async () => {
  const page = await open([EXAMPLE]);
  for (const hash of ["#turn/4", "#turn/5", "#request/4.2", "#request/1.1", "#call/2", "#item/3", "#tool/0"]) {
    await goTo(page, hash);
    expect(await page.locator(".heading").count(), hash).toBe(1);
    expect(await page.locator(`main a[href="${hash}"]`).count(), hash).toBe(0);
  }
});

test("each category and each tool leads to its items, which add up to it", async () => {
  const page = await open([EXAMPLE, "--content"], { hash: "#context" });
  const [categories, tools] = [page.locator(".breakdown tr"), rowsOf(page, "Tools")];
  for (const [rows, figure] of [
    [categories, "td:nth-child(2)"],
    [tools, "td:last-child"],
  ]) {
    const count = await rows.count();
    expect(count).toBeGreaterThan(2);
    for (let place = 0; place < count; place++) {
      const cell = rows.nth(place).locator(figure);
      const [carried] = numbers([await cell.innerText()]);
      await cell.click();
      const cells = await columnOf(page, `Items of ${await heading(page)}`, "Carried");
      expect(add(numbers(cells))).toBe(carried);
      await page.keyboard.press("Escape");
      await tools.first().waitFor();
    }
  }
});
