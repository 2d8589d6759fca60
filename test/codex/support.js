import { RolloutReader } from "../../src/codex/rollout/reader.ts";
import { EXAMPLE, linesOf } from "../support/files.js";

export const EXAMPLE_LINES = linesOf(EXAMPLE);

/** From the mock server's bill for the example. */
export const TURN_TOTALS = [26_092, 30_129, 21_965, 79_009, 33_041, 11_737];

export const totalsOf = ({ threads }) => threads[0].turns.map((turn) => turn.usage.total);

export const damageIn = ({ findings }) =>
  findings
    .filter(({ code }) => !/child|unfinished|unrecorded/.test(code))
    .map(({ code, source }) => [code, source.line]);

export const TIMESTAMP = "2026-03-02T10:00:00.000Z";

export const record = (type, payload) => JSON.stringify({ timestamp: TIMESTAMP, type, payload });
export const event = (type, fields) => record("event_msg", { type, ...fields });

export const usage = (input, output) => ({
  input_tokens: input,
  cached_input_tokens: 0,
  output_tokens: output,
  reasoning_output_tokens: 0,
  total_tokens: input + output,
});

export const INFO = { total_token_usage: usage(10, 1), last_token_usage: usage(10, 1), model_context_window: 1000 };

export function chunksOf(content, size) {
  const bytes = Buffer.from(content);
  return Array.from({ length: Math.ceil(bytes.length / size) }, (_, i) => bytes.subarray(i * size, (i + 1) * size));
}

/** The reader's events, each with its `line` and `at`. */
export async function readEvents(content, { chunkBytes = 2 ** 20, ...options } = {}) {
  const events = [];
  const sink = { accept: (body, line, at) => events.push({ ...body, line, at }) };
  const reader = new RolloutReader("rollout", { needs: [], content: false, ...options }, sink);
  await reader.read(chunksOf(content, chunkBytes));
  return events;
}

/** For `describe.each`: the fast path and the full parse, each as a function from lines to events. */
export const BOTH_PATHS = [false, true].map((thorough) => [
  thorough ? "the full parse" : "the fast path",
  (lines, options) => readEvents(`${lines.join("\n")}\n`, { ...options, thorough }),
]);

const [RAW, REPEATED] = [0, 1];

function zstdBlock(kind, length, content, isLast) {
  const head = Buffer.alloc(3);
  head.writeUIntLE(8 * length + 2 * kind + Number(isLast), 0, 3);
  return Buffer.concat([head, content]);
}

/** A zstd frame that needs no compressor: `bytes` as they are, and then `megabytes` of the letter a. */
export function zstd(bytes, megabytes = 0) {
  return Buffer.concat([
    Buffer.from("28b52ffd0058", "hex"),
    ...chunksOf(bytes, 20_000).map((block) => zstdBlock(RAW, block.length, block, false)),
    ...Array(8 * megabytes).fill(zstdBlock(REPEATED, 2 ** 17, Buffer.from("a"), false)),
    zstdBlock(RAW, 0, Buffer.alloc(0), true),
  ]);
}
