import { expect, test } from "vitest";
import { Billed, threadOf } from "../../../analysis/context/support.js";

test.each([
  ["code", 'if (a) {\n\treturn "é\\n" + 日本 + 😀;\n}\n'],
  ["colours", "\u001b[31mfailed\u001b[0m one test\n"],
  ["no blanks", "QUJD"],
])("an output of %s has the same size far into a file, where it is not parsed", async (_, text) => {
  const rollout = new Billed().turn();
  const output = `Chunk ID: a\nWall time: 1 seconds\nProcess exited with code 1\nOutput:\n${text.repeat(200)}`;
  for (let call = 0; call < 80; call++) rollout.run(5000 + call, 0, { output });
  const { items } = await threadOf(rollout);
  const [first, last] = [2, items.length - 1].map((index) => items.at(index));
  expect(first).toMatchObject({ category: "tool-output", call: { outcome: "failed" } });
  expect(last).toMatchObject({ weight: first.weight, ceiling: first.ceiling, call: first.call, source: { line: 245 } });
});
