import { expect, test } from "vitest";
import { CopyMarks } from "../../../src/ledger/lineage/marks.ts";
import { header, moment, record } from "../events.js";

test.each([
  ["holds requests", [false, true, true], 2],
  ["holds none", [false, false, true], 0],
])("the first batch of an early file is a copy if it %s", (_, afterRequests, line) => {
  const marks = new CopyMarks(header());
  for (const [index, after] of afterRequests.entries()) marks.checkpoint(after, moment(index + 1));
  expect(marks.copiedUntilLine).toBe(line);
});

test("a usage record is new once, and another thread's marks a copy only before the thread's own", () => {
  const marks = new CopyMarks(header());
  const records = [
    record("p1", [1, 1], { threadId: "parent" }),
    record("r1", [1, 1], { threadId: header().id }),
    record("r1", [1, 1]),
    record(null, [1, 1]),
    record(null, [1, 1]),
    record("p2", [1, 1], { threadId: "parent" }),
  ];
  const areNew = records.map((one, index) => marks.isNewRecord(one, moment(index + 1)));
  expect([areNew, marks.copiedUntilLine]).toEqual([[false, true, false, true, true, false], 1]);
});

test("in a file without a header, no usage record is another thread's", () => {
  const marks = new CopyMarks(header({ codexVersion: null }));
  expect(marks.isNewRecord(record("r", [1, 1], { threadId: "any" }), moment(1))).toBe(true);
});
