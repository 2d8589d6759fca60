import fc from "fast-check";
import { expect } from "vitest";
import { billFlags, codexLog, litellmList, openAiBuckets, openAiPage, openRouterCsv } from "../../bills/writers.js";
import { json } from "../../support/cli.js";
import { add, folderWith } from "../../support/files.js";
import { START } from "../../support/rollout.js";
import { filesOf, shifted, stranger, threadWith, unnamed } from "./scene.js";

/** Few values, so that neighbours and strangers often have the same counts. */
const counts = fc.tuple(fc.constantFrom(1000, 1100, 1200, 1300), fc.constantFrom(10, 20, 30), fc.constantFrom(0, 512));
const turn = fc.tuple(counts, fc.constantFrom(null, null, null, "interrupted")).map(([usage, end]) => [...usage, end]);

const scene = fc.record({
  threads: fc.array(fc.tuple(fc.array(turn, { minLength: 1, maxLength: 12 }), fc.nat(90)), {
    minLength: 1,
    maxLength: 3,
  }),
  strangers: fc.uniqueArray(fc.tuple(fc.nat(200), counts), { maxLength: 6, selector: ([seconds]) => seconds }),
  kind: fc.constantFrom("litellm", "litellm without threads", "codex-log", "openrouter", "openai-usage"),
  shiftMs: fc.constantFrom(0, 0, 900, -40_000, 7_200_000),
  dropped: fc.array(fc.nat(40), { maxLength: 3 }),
  order: fc.array(fc.nat(), { minLength: 60, maxLength: 60 }),
  cuts: fc.tuple(fc.nat(40), fc.nat(40)),
});

const WRITERS = {
  litellm: litellmList,
  "litellm without threads": (requests) => litellmList(unnamed(requests)),
  "codex-log": codexLog,
  openrouter: openRouterCsv,
  "openai-usage": openAiPage,
};

const tokensOf = (requests) => ({
  input: add(requests.map(({ input }) => input)),
  output: add(requests.map(({ output }) => output)),
  cachedInput: add(requests.map(({ cached = 0 }) => cached)),
});

/** Shuffles, splits, shifts and pads the bill of some threads, and drops some of its rows. */
export const billsAddUp = fc.asyncProperty(scene, async ({ kind, shiftMs, dropped, order, cuts, ...drawn }) => {
  const threads = drawn.threads.map(([turns, seconds], index) => threadWith(turns, seconds, { tail: `a${index}` }));
  const ours = threads.flatMap(({ requests }, thread) =>
    requests.map((request) => ({ ...request, at: request.at + thread })),
  );
  const strangers = drawn.strangers.map(([seconds, [input, output]]) => stranger(seconds + 0.1, input, output));
  const billed = shifted(
    [...ours.filter((_, index) => index === 0 || !dropped.includes(index)), ...strangers],
    shiftMs,
  );
  const from = START + Math.floor(shiftMs / 60_000) * 60_000;
  const rows = kind === "openai-usage" ? openAiBuckets(billed, from, from + 360_000) : billed;
  const shuffled = rows
    .map((row, index) => [order[index], row])
    .sort(([a], [b]) => a - b)
    .map(([, row]) => row);
  const [first, second] = cuts.map((cut) => cut % rows.length).sort((a, b) => a - b);
  const files = [shuffled.slice(first), shuffled.slice(0, second + 1)].map((part) => WRITERS[kind](part));
  const home = folderWith(filesOf(...threads));
  const { bill } = await json("explain", home, ...billFlags(...files));

  const recorded = ours.filter(({ unrecorded }) => !unrecorded);
  expect(bill.usage).toMatchObject(tokensOf(billed));
  for (const [part, tokens] of Object.entries(tokensOf(recorded)))
    expect(tokens + add(bill.steps.map(({ usage }) => usage[part]))).toBe(bill.usage[part]);

  const named = [...bill.rows, ...bill.notOnBill].flatMap(({ threadId, turn }) =>
    threadId ? `${threadId} ${turn}` : [],
  );
  expect(new Set(named).size).toBe(named.length);
  if (kind !== "openai-usage")
    expect(named).toEqual(expect.arrayContaining(recorded.map((one) => `${one.thread} ${one.turn}`)));

  // With the clocks alike, every request that is on the bill has its own row there to be found.
  if (shiftMs === 0 && dropped.length === 0 && strangers.length === 0) {
    expect(bill.steps.filter(({ code }) => !["unrecorded", "gap"].includes(code))).toEqual([]);
  }

  const answers = (document) => document.rows.map(({ source, ...answer }) => answer);
  const { bill: plain } = await json("explain", home, ...billFlags(WRITERS[kind](rows)));
  expect(answers(bill)).toEqual(answers(plain));
});
