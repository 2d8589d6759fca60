import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { timeOf } from "../../../../src/codex/rollout/fast/scanned.ts";
import { ScanningSplitter } from "../../../../src/codex/rollout/fast/splitter.ts";
import { lineText } from "../../../../src/files/lines.ts";
import { chunksOf, record, TIMESTAMP } from "../../support.js";

function scan(text, look, chunkBytes = 2 ** 20) {
  const seen = [];
  const splitter = ScanningSplitter.create("rollout", { line: (line) => seen.push(look(line)) });
  for (const chunk of chunksOf(text, chunkBytes)) splitter.push(chunk);
  splitter.flush();
  splitter.close();
  return seen;
}

const anyText = fc.string({ unit: fc.constantFrom(...'"\\\\{}[]a\n\u0001é'), maxLength: 150, size: "max" });
const { anyJson } = fc.letrec((tie) => ({
  anyJson: fc.oneof(
    { maxDepth: 4 },
    anyText,
    fc.nat(),
    fc.array(tie("anyJson"), { maxLength: 3 }),
    fc.dictionary(fc.constantFrom("a", "b", "c"), tie("anyJson"), { noNullPrototype: true }),
  ),
}));

test("a record is taken for whole, and no beginning of it is", () => {
  fc.assert(
    fc.property(anyJson, fc.integer({ min: 1, max: 200 }), (value, chunkBytes) => {
      const line = record("tomorrow", { value });
      const beginnings = [...line.matchAll(/\}(?=\}.)/g)].map(({ index }) => line.slice(0, index + 2));
      const times = scan([...beginnings, line].join("\n"), timeOf, chunkBytes);
      expect(times).toEqual([...beginnings.map(() => null), Date.parse(TIMESTAMP)]);
    }),
    { numRuns: 500 },
  );
});

test("a time is read as Date reads it", () => {
  const anyDate = fc.date({ min: new Date(0), max: new Date("2500-12-31"), noInvalidDate: true });
  fc.assert(
    fc.property(anyDate, (date) => {
      expect(scan(record("a", {}).replace(TIMESTAMP, date.toISOString()), timeOf)).toEqual([date.getTime()]);
    }),
    { numRuns: 300 },
  );
});

describe("an abridged line", () => {
  const abridge = (payload, textBytes, depth) =>
    scan(record("a", payload), (line) => JSON.parse(line.abridge(textBytes, depth)).payload)[0];

  test("has its long texts cut and its deep values emptied", () => {
    const payload = { long: "x".repeat(99), list: [{ deep: "}" }], object: { a: [1] }, number: 1 };
    expect(abridge(payload, 30, 2)).toEqual({ long: "x".repeat(30), list: [], object: {}, number: 1 });
  });

  test("is never cut inside an escape", () => {
    fc.assert(
      fc.property(anyText, fc.integer({ min: 30, max: 60 }), (text, textBytes) => {
        const kept = abridge({ text }, textBytes, 9).text.replace("\ufffd", "");
        expect(kept).toBe(text.slice(0, kept.length));
        expect(Buffer.byteLength(JSON.stringify(kept))).toBeGreaterThan(Math.min(text.length, textBytes - 6));
      }),
      { numRuns: 300 },
    );
  });
});

describe("inline images", () => {
  const image = (bytes) => `data:image/png;base64,${"QUJD".repeat(bytes / 4)}`;

  test("are not held, and the rest of the line is", () => {
    const history = Array.from({ length: 200 }, (_, n) => ({ n, image_url: image(100_000), images: [image(20_000)] }));
    const text = record("compacted", { history, last: true });
    const [{ held, bytes, payload }] = scan(`${text}\n`, (line) => ({
      held: line.end - line.start,
      bytes: line.end - line.start + line.dropped,
      payload: JSON.parse(lineText(line)).payload,
    }));
    expect([bytes, payload.last, payload.history.map(({ n }) => n)]).toEqual([text.length, true, [...history.keys()]]);
    expect(held).toBeLessThan(text.length / 20);
    for (const item of payload.history) expect(item.image_url.slice(0, 1000)).toBe(image(2000).slice(0, 1000));
  });

  test("leave valid JSON, also where a tool has escaped their slashes", () => {
    const text = record("a", { image_url: `data:image/png;base64,${"/\\".repeat(20_000)}`, last: true });
    fc.assert(
      fc.property(fc.integer({ min: 100, max: 30_000 }), (chunkBytes) => {
        const escaped = text.replaceAll("/\\", "\\/\\");
        expect(scan(escaped, (line) => JSON.parse(lineText(line)).payload.last, chunkBytes)).toEqual([true]);
      }),
    );
  });

  test("that a tool printed are text, and stay", () => {
    const text = record("a", { output: image(1_000_000) });
    expect(scan(text, (line) => lineText(line) === text)).toEqual([true]);
  });
});
