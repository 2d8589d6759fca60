import { expect, test } from "vitest";
import { markdownRows } from "../../../src/views/kit/markdown.ts";

test("a table loses its drawings and empty columns, keeps text as text, and ends in a bold total", () => {
  const columns = [
    { title: "Name", cell: ([name]) => name },
    { title: "Cost", cell: () => "" },
    { title: "N", align: "right", cell: ([, n]) => n },
    { title: "", most: 5, cell: () => "█" },
  ];
  const [text] = markdownRows(columns, [["a|<b>\n@c", "1"]], ["Total", "1"]);
  expect(text.replace(/ +/g, " ").replace(/-+/g, "-").split("\n")).toEqual([
    "| Name | N |",
    "| :- | -: |",
    "| a\\|\\<b\\> @&#8203;c | 1 |",
    "| **Total** | **1** |",
  ]);
});
