import fc from "fast-check";
import { expect, test } from "vitest";
import { LineSplitter } from "../../src/files/lines.ts";
import { chunksOf } from "../codex/support.js";

test("lines end at LF and at nothing else, in chunks of any size", () => {
  const anyLine = fc.string({ unit: fc.constantFrom("a", "é", "\r", "\u2028", "\0") });
  fc.assert(
    fc.property(fc.array(anyLine), fc.integer({ min: 1, max: 30 }), (lines, chunkBytes) => {
      const seen = [];
      const splitter = new LineSplitter("file", {
        line: ({ number, bytes, start, end }) => seen.push([number, bytes.toString("utf8", start, end)]),
      });
      for (const chunk of chunksOf([...lines, "no LF"].join("\n"), chunkBytes)) splitter.push(chunk);
      splitter.flush();
      expect(seen).toEqual([...lines, "no LF"].map((line, index) => [index + 1, line]));
    }),
  );
});

test("a line may have 256 MiB and no more", () => {
  const splitter = new LineSplitter("file", { line() {} });
  splitter.push(Buffer.from("first\n"));
  const megabyte = Buffer.alloc(2 ** 20);
  for (let pushed = 0; pushed < 256; pushed++) splitter.push(megabyte);
  expect(() => splitter.push(Buffer.from("a"))).toThrow("cannot read file: line 2 is longer than the limit of 256 MiB");
});
