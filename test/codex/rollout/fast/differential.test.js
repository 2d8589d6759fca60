// The fast path is an optimisation and nothing else: it must give the events that parsing every line gives.

import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { DECODERS, opened } from "../../../../src/codex/rollout/decode.ts";
import { ALL_NEEDS } from "../../../../src/model/needs.ts";
import { linesOf, RECORDINGS, rolloutsIn, textOf } from "../../../support/files.js";
import { runs } from "../../../support/runs.js";
import { EXAMPLE_LINES, readEvents } from "../../support.js";

const FILES = [EXAMPLE_LINES, ...RECORDINGS.flatMap(({ folder }) => rolloutsIn(folder)).map(linesOf)];

const OPTIONS = [
  ...[[], ...ALL_NEEDS.map((need) => [need]), ALL_NEEDS].map((needs) => ({ needs, content: false })),
  { needs: [], content: true },
  { needs: ["history", "calls"], content: true },
];

async function expectSameEvents(text, options, chunkBytes) {
  const read = (more) => readEvents(text, { ...options, ...more });
  const [fast, full] = [await read({ chunkBytes }), await read({ thorough: true })];
  const index = [...full, undefined].findIndex((event, i) => !isDeepStrictEqual(event, fast[i]));
  if (index !== -1) {
    const line = text.split("\n")[Math.min(...[fast, full].map((events) => events[index]?.line ?? Infinity)) - 1];
    expect(fast[index], line.slice(0, 1000)).toStrictEqual(full[index]);
  }
  return fast.length;
}

test.each(OPTIONS)("every recording gives the same events with %j", async (options) => {
  for (const lines of FILES) expect(await expectSameEvents(textOf(lines), options)).toBeGreaterThan(0);
});

/** Whole lines by their type, so that a rare type is tried as often as a common one. */
const linesByType = new Map();
for (const line of FILES.flat()) {
  if (!/^\{"timestamp".*\}\}$/.test(line)) continue;
  try {
    const { type } = opened(JSON.parse(line));
    linesByType.set(type, [...(linesByType.get(type) ?? []).slice(-200), line]);
  } catch {
    // Some recordings are of a crash.
  }
}

const recordedLine = fc.constantFrom(...linesByType.values()).chain((lines) => fc.constantFrom(...lines));

/** A type that no recording holds is tried with the fields of another. */
const unrecordedLine = fc
  .tuple(fc.constantFrom(...[...DECODERS.keys()].filter((type) => !linesByType.has(type))), recordedLine)
  .map(([fullType, line]) => {
    const record = JSON.parse(line);
    const { type: _, ...fields } = opened(record).value;
    const [type, inner, item] = fullType.split("/");
    const payload = item ? { type: inner, turn_id: "t", item: { type: item, ...fields } } : { type: inner, ...fields };
    return JSON.stringify({ ...record, type, payload });
  });

const anyLine = fc.oneof({ arbitrary: recordedLine, weight: 4 }, unrecordedLine);

/** What could be mistaken for the structure of a line, for an escape, or for a field that a shortcut looks for. */
const AWKWARD = ['"', "\\", "\\\\", "}}", "{", "]", "\n", "\u001b", "é", "😀", "\u2028", '{"timestamp":"', ',"type":"'];
const anyText = fc
  .array(
    fc.oneof(
      fc.constantFrom(...AWKWARD, '"input_tokens":5'),
      fc.nat(1500).map((length) => "a".repeat(length)),
    ),
    {
      maxLength: 8,
    },
  )
  .map((parts) => parts.join(""));

const anyValue = fc.oneof(
  anyText,
  fc.nat(),
  fc.constantFrom(null, true, -1, 0.5, 2 ** 40, 2 ** 60, [], {}, { input_tokens: 7 }, { type: "x", a: [{ b: 1 }] }),
);

/** Every object in a record, with each of its keys. */
const fieldsOf = (value) =>
  typeof value === "object" && value !== null
    ? Object.keys(value).flatMap((key) => [[value, key], ...fieldsOf(value[key])])
    : [];

const EDITS = {
  replace: (object, key, value) => {
    object[key] = value;
  },
  remove: (object, key) => delete object[key],
  "add a field": (object, _, value) => {
    object.tomorrow = value;
  },
  "move to the end": (object, key) => {
    const moved = object[key];
    delete object[key];
    object[key] = moved;
  },
  "lengthen a text": (object, key, value) => {
    if (typeof object[key] === "string") object[key] += String(value);
  },
};

/** Shortcuts take ids, names and paths to be short, as they are. Any other text may have any length. */
const NAME = /(?:id|name|path|cwd|status|error_info|version|provider|originator|branch|url|server|tool)$/;

const editedLine = fc
  .tuple(anyLine, fc.array(fc.tuple(fc.nat(), fc.constantFrom(...Object.keys(EDITS)), anyValue), { maxLength: 2 }))
  .map(([line, edits]) => {
    const record = JSON.parse(line);
    for (const [place, edit, value] of edits) {
      const fields = fieldsOf(record);
      const [object, key] = fields[place % fields.length];
      const isName = typeof value === "string" && edit !== "add a field" && NAME.test(key);
      EDITS[edit](object, key, isName ? value.slice(0, 20).toWellFormed() : structuredClone(value));
    }
    return JSON.stringify(record);
  });

const tornBehindBraces = fc.tuple(editedLine, fc.nat()).map(([line, place]) => {
  const ends = [...line.matchAll(/\}(?=\})/g)].map(({ index }) => index + 2);
  return line.slice(0, ends[place % ends.length]);
});

const torn = fc.tuple(editedLine, fc.nat()).map(([line, place]) => line.slice(0, place % line.length));

const damagedLine = fc.oneof(
  tornBehindBraces,
  torn,
  fc.tuple(fc.oneof(torn, tornBehindBraces, anyLine), anyLine).map((pair) => pair.join("")),
  fc.tuple(torn, fc.constantFrom("\0", "\0\0\0}}", "\t}}")).map((pair) => pair.join("")),
  anyLine.map((line) => `${line}\r`),
);

describe.each([
  ["edited", editedLine],
  ["damaged", damagedLine],
])("%s lines", (_, line) => {
  test("give the same events, in chunks of any size", async () => {
    await fc.assert(
      fc.asyncProperty(
        fc.array(line, { minLength: 1, maxLength: 12, size: "max" }),
        fc.constantFrom(...OPTIONS),
        fc.integer({ min: 20, max: 5000 }),
        async (lines, options, chunkBytes) => {
          await expectSameEvents(textOf([EXAMPLE_LINES[0], ...lines]), options, chunkBytes);
        },
      ),
      { numRuns: runs(600) },
    );
  });
});
