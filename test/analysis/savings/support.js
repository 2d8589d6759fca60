// Builds the steps of a thread by hand.
import { UNKNOWN_SETTINGS } from "../../../src/model/request.ts";

export const usage = (input, cachedInput, output = 100) => ({
  input,
  cachedInput,
  cacheWriteInput: 0,
  output,
  reasoningOutput: 0,
  total: input + output,
});
export const part = (kind, tokens) => ({ kind, tokens, bytes: 4 * tokens, repeated: false });
const COMMON = { settings: UNKNOWN_SETTINGS, at: 0, cause: null, added: [], pauseMs: null };

export const sample = (input, cached, fields) => ({
  ...COMMON,
  kind: "sample",
  usage: usage(input, cached),
  context: input,
  dropped: [],
  base: null,
  isInFirstTurn: false,
  ...fields,
});
export const compaction = (input, cached, limit, added) => ({
  ...COMMON,
  kind: "compaction",
  usage: usage(input, cached, 2000),
  context: input,
  limit,
  added,
});

/** 6,000 tokens of tools, 3,000 of AGENTS.md, and a prompt of 1,000. */
export const FIRST = sample(10_000, 0, { base: 6000, added: [part("agents-md", 3000), part("prompt", 1000)] });
export const AFTER_COMPACTION = sample(12_000, 6000, {
  base: 6000,
  added: [part("agents-md", 3000), part("kept-prompt", 1000)],
});
export const reading = (tokens) => [part("command-output", tokens)];
