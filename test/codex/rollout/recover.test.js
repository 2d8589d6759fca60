import path from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { inspect, json } from "../../support/cli.js";
import { fileWith, readText, recording, rolloutsIn, textOf } from "../../support/files.js";
import { Rollout } from "../../support/rollout.js";
import { damageIn, EXAMPLE_LINES as lines, readEvents, TURN_TOTALS, totalsOf, zstd } from "../support.js";

const text = textOf(lines);

describe("damage", () => {
  const [output, record] = [
    lines.findIndex((line) => line.includes("custom_tool_call_output")),
    lines.findIndex((line) => line.includes("token_usage_record")),
  ];
  const edited = (index, count, line) => textOf(lines.toSpliced(index, count, line));

  test.each([
    ["two records on a line", edited(record - 1, 2, lines[record - 1] + lines[record]), "joined-records", record],
    [
      "a torn record with a whole one behind it",
      edited(record - 1, 2, lines[record - 1].slice(0, 200) + lines[record]),
      "torn-line",
      record,
    ],
    ["a torn line", edited(output, 1, lines[output].slice(0, 150)), "torn-line", output + 1],
    [
      "a line torn behind }} in a text",
      edited(output, 1, lines[output].replace(/"text":".*/, '"text":"if (a) {{ b }}')),
      "torn-line",
      output + 1,
    ],
    [
      "a line torn behind two inner objects",
      edited(output, 1, lines[output].replace(/"output":.*/, '"output":{"a":{"b":1}}')),
      "torn-line",
      output + 1,
    ],
    ["NUL bytes before a record", edited(record, 1, "\0".repeat(4096) + lines[record]), "nul-bytes", record + 1],
    [
      "NUL bytes inside a record",
      edited(output, 1, `${lines[output].slice(0, 200)}\0\0\0${lines[output].slice(250)}`),
      "nul-bytes",
      output + 1,
    ],
  ])("%s: every whole record is kept, and the line is named", async (_, content, code, line) => {
    const file = fileWith(content);
    const report = await json(file);
    expect([totalsOf(report), damageIn(report)]).toEqual([TURN_TOTALS, [[code, line]]]);
    expect(damageIn(await json("sessions", path.dirname(file)))).toEqual([[code, line]]);
    expect((await inspect("explain", file, "--check")).status).toBe(3);
  });

  test.each([
    ["gzip", gzipSync(text)],
    ["zstd", zstd(Buffer.from(text))],
  ])("a cut %s archive", async (_, archive) => {
    const report = await json(fileWith(archive.subarray(0, archive.length * 0.8)));
    expect(totalsOf(report).slice(0, 2)).toEqual(TURN_TOTALS.slice(0, 2));
    expect(damageIn(report).map(([code]) => code)).toContain("cut-archive");
  });

  test("a count that is no number is not counted", async () => {
    const report = await json(
      fileWith(String(new Rollout().chat([100, 10], [100, 10])).replaceAll(":100,", ':"100",')),
    );
    expect([report.usage.total, damageIn(report)[0]]).toEqual([0, ["invalid-usage", 7]]);
  });

  test.each([
    ["an empty file", ""],
    ["a header alone", textOf(lines.slice(0, 1))],
    ["the oldest format", readText(rolloutsIn(recording("0.29.0-basic"))[0])],
  ])("%s has no usage recorded", async (_, content) => {
    expect((await inspect(fileWith(content))).stdout).toContain("No usage recorded");
  });

  test("a file of nothing but damage lists a thousand lines, and says that there are more", async () => {
    const events = await readEvents(`${lines[0]}\n${"x\n".repeat(5000)}`);
    expect([events.length, events.at(-1).message]).toEqual([1001, expect.stringContaining("not listed")]);
  });
});
