// A file that the scout has scanned must give what it gives when it is read directly.
import path from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { RolloutReader } from "../../../../src/codex/rollout/reader.ts";
import { RING_BYTES } from "../../../../src/codex/rollout/scout/channel.ts";
import { Scout } from "../../../../src/codex/rollout/scout/scout.ts";
import { Detail } from "../../../../src/model/events.ts";
import { InspectError } from "../../../../src/support/errors.ts";
import { EXAMPLE, fileWith, folderWith, RECORDINGS, rolloutsIn, textOf } from "../../../support/files.js";
import { EXAMPLE_LINES, record, zstd } from "../../support.js";

const PATIENCE_MS = 30_000;

function scoutOf(files, onReady) {
  const errands = files.map((file) => ({ file, ms: PATIENCE_MS }));
  const scout = new Scout(errands, onReady);
  onTestFinished(() => scout.dismiss());
  return Object.assign(scout, { deliver: vi.fn(scout.deliver.bind(scout)) });
}

async function read(file, scout, detail = Detail.tools) {
  const seen = { events: [], bytes: 0, error: null };
  const sink = { accept: (event, line, at) => seen.events.push({ ...event, line, at }) };
  const onBytes = (bytes) => {
    seen.bytes += bytes;
  };
  try {
    await new RolloutReader(file, { detail, content: false }, sink).readFile({ scout, onBytes });
  } catch (error) {
    seen.error = { message: error.message, isExpected: error instanceof InspectError };
  }
  return seen;
}

async function expectSame(files, detail) {
  const scout = scoutOf(files);
  const all = [];
  for (const file of files) {
    all.push(await read(file, scout, detail));
    expect(all.at(-1)).toEqual(await read(file, null, detail));
  }
  expect(scout.deliver).toHaveBeenCalledTimes(files.length);
  return all;
}

const output = (text) => record("response_item", { type: "function_call_output", call_id: "c", output: text });
const withLines = (lines) => fileWith(textOf([...EXAMPLE_LINES.slice(0, 9), ...lines, ...EXAMPLE_LINES.slice(9)]));

// At `Detail.turns`, whether a result is parsed also depends on the file that was read before.
test.each(["usage", "tools", "all"])("every recording gives the same events at the detail %s", async (name) => {
  const files = RECORDINGS.flatMap(({ folder }) => rolloutsIn(folder));
  for (const { events } of await expectSame(files, Detail[name])) expect(events[0].kind).toBe("header");
});

test("a file may be many times the size of the shared memory, and so may one line", async () => {
  const sizes = fc.sample(fc.nat(RING_BYTES / 2), 25);
  const file = withLines([...sizes, 2 * RING_BYTES, 10].map((bytes) => output("x".repeat(bytes))));
  const [{ events }] = await expectSame([file, EXAMPLE], Detail.all);
  expect(events.at(-1).line).toBe(EXAMPLE_LINES.length + 27);
});

test("an inline image counts at its full size", async () => {
  const content = [{ type: "input_image", image_url: `data:image/png;base64,${"QUJD".repeat(1e6)}` }];
  const line = record("response_item", { type: "message", role: "user", content });
  const [{ events }] = await expectSame([withLines([line, line.slice(0, -9)])], Detail.all);
  expect(events.filter(({ kind }) => kind === "damage").map(({ line }) => line)).toEqual([11]);
});

test("a fault in one file is that file's alone", async () => {
  const archive = zstd(textOf(EXAMPLE_LINES));
  const files = [
    path.join(folderWith(), "gone.jsonl"),
    fileWith("a,b\n".repeat(100)),
    fileWith(archive.subarray(0, -25_000)),
    fileWith(""),
    fileWith(archive),
  ];
  const [gone, foreign, cut, empty, whole] = await expectSame(files);
  expect([gone.error.isExpected, foreign.error.isExpected]).toEqual([true, true]);
  expect(cut.events.at(-1).code).toBe("cut-archive");
  expect(empty.events).toEqual([]);
  expect(whole.events).toEqual((await read(EXAMPLE, null)).events);
});

test("files may be wanted in any order, twice, or not at all", async () => {
  const files = [0, 1, 2, 3, 4].map((n) => withLines(Array(n).fill(output("x".repeat(RING_BYTES / 4)))));
  const direct = new Map();
  for (const file of [...files, EXAMPLE]) direct.set(file, await read(file, null));
  const anyOrder = fc.array(fc.constantFrom(...direct.keys()), { minLength: 3, maxLength: 8 });
  await fc.assert(
    fc.asyncProperty(anyOrder, async (order) => {
      const scout = scoutOf(files);
      for (const file of order) expect(await read(file, scout)).toEqual(direct.get(file));
    }),
    { numRuns: 8 },
  );
});

test("a scout that has not started yet is done without", async () => {
  const scout = new Scout([{ file: EXAMPLE, ms: 0 }]);
  onTestFinished(() => scout.dismiss());
  expect(await read(EXAMPLE, scout)).toEqual(await read(EXAMPLE, null));
});

test("says once that it is ready", async () => {
  const [files, onReady] = [[EXAMPLE, withLines([])], vi.fn()];
  const scout = scoutOf(files, onReady);
  for (const file of files) await read(file, scout);
  expect(onReady).toHaveBeenCalledTimes(1);
});
