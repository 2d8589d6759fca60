import fc from "fast-check";
import { expect, test } from "vitest";
import { pack, unpack } from "../../../src/views/page/data.ts";

const row = fc.record(
  { kind: fc.constantFrom("turn", "tool"), tokens: fc.option(fc.nat()), label: fc.string(), parts: fc.array(fc.nat()) },
  { noNullPrototype: true },
);

test("a list comes back from JSON as it was, with each row's index", () => {
  fc.assert(
    fc.property(fc.array(row, { size: "medium" }), (rows) => {
      expect(unpack(JSON.parse(JSON.stringify(pack(rows))))).toEqual(rows.map((one, index) => ({ ...one, index })));
    }),
  );
});

test("a key, and a value that recurs, are written once", () => {
  const rows = Array.from({ length: 100 }, () => ({ label: "exec_command output" }));
  expect(JSON.stringify(pack(rows)).match(/label|exec_command/g)).toEqual(["label", "exec_command"]);
});
