import { expect, test } from "vitest";
import { output } from "./cli.js";
import { ROOT } from "./files.js";

/**
 * Compares each command's output with `golden/NAME.txt` beside the test. `npm test -- --update` writes those files
 * again. They pin the layout and the words; the numbers in them are checked against the bill elsewhere.
 */
export function testGolden(commands) {
  test.each(Object.entries(commands))("golden output: %s", async (name, args) => {
    const text = (await output(...args)).replaceAll(ROOT, "");
    await expect(text).toMatchFileSnapshot(`golden/${name}.txt`);
  });
}
