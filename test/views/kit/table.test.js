import { stripVTControlCharacters } from "node:util";
import fc from "fast-check";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { table } from "../../../src/views/kit/table.ts";
import { widthOf } from "../../../src/views/kit/text.ts";

const screen = (width, colour = false) => ({ width, colour });
const columns = [
  { title: "Name", least: 8, cell: ([name]) => name },
  { title: "Note", rank: 1, cell: ([, note]) => note },
  { title: "N", align: "right", cell: ([, , amount]) => amount },
];

test("cells are aligned, also after an empty one and in colour", () => {
  const rows = [
    ["xx", "", "5"],
    ["", "x x", "1,000"],
  ];
  const lines = ["Name  Note      N", "xx              5", "      x x   1,000"];
  expect(table(screen(80), columns, rows)).toEqual(lines);
  expect(table(screen(80, true), columns, rows, () => "dim").map(stripVTControlCharacters)).toEqual(lines);
});

test("a narrow screen drops a ranked column and cuts text, but never a number", () => {
  const rows = [["abcdefghijklmnop", "a note", "1,000,000"]];
  expect(table(screen(21), columns, rows)).toEqual(["Name                N", "abcdefghi…  1,000,000"]);
});

test("rows of any text end in the same column", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "x", " ", "é", "修", "🙂", "👩‍💻", "…"), maxLength: 30 });
  const property = fc.property(
    fc.array(fc.tuple(text, fc.constant("n"), fc.nat().map(String)), { minLength: 1 }),
    (rows) => {
      const widths = new Set(table(screen(40), columns, rows).map((line) => stringWidth(line)));
      expect([widths.size, Math.max(...widths) <= 40]).toEqual([1, true]);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 50 });
});

test("the characters that are measured without string-width have the width that it gives", () => {
  const characters = Array.from({ length: 0x2800 - 0x20 }, (_, index) => String.fromCharCode(0x20 + index));
  expect(characters.filter((one) => widthOf(`a${one}`) !== stringWidth(`a${one}`))).toEqual([]);
});
