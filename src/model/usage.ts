/** `input` includes `cachedInput` and `cacheWriteInput`; `output` includes `reasoningOutput`; `total` is their sum. */
export interface Usage {
  readonly input: number;
  readonly cachedInput: number;
  readonly cacheWriteInput: number;
  readonly output: number;
  readonly reasoningOutput: number;
  readonly total: number;
}

export const NO_USAGE: Usage = {
  input: 0,
  cachedInput: 0,
  cacheWriteInput: 0,
  output: 0,
  reasoningOutput: 0,
  total: 0,
};

function combine(a: Usage, b: Usage, sign: 1 | -1): Usage {
  // V8 gives objects with one order of keys one layout. A sum above 2^31 in the layout of every request's usage would
  // turn all their fields into boxed numbers, so sums have `total` first.
  return {
    total: a.total + sign * b.total,
    input: a.input + sign * b.input,
    cachedInput: a.cachedInput + sign * b.cachedInput,
    cacheWriteInput: a.cacheWriteInput + sign * b.cacheWriteInput,
    output: a.output + sign * b.output,
    reasoningOutput: a.reasoningOutput + sign * b.reasoningOutput,
  };
}

export const plus = (a: Usage, b: Usage): Usage => combine(a, b, 1);
export const minus = (a: Usage, b: Usage): Usage => combine(a, b, -1);

/** Leaves cache writes out: a Codex too old to know the field drops it from a running total that it resumes. */
export function sameUsage(a: Usage, b: Usage): boolean {
  return a.total === b.total && a.input === b.input && a.output === b.output && a.cachedInput === b.cachedInput;
}

/** Whether `total` is `before` plus `added`, by the same measure. */
export function addsUp(before: Usage, added: Usage, total: Usage): boolean {
  return (
    before.total + added.total === total.total &&
    before.input + added.input === total.input &&
    before.output + added.output === total.output &&
    before.cachedInput + added.cachedInput === total.cachedInput
  );
}

/** False for the figures that Codex makes up itself, which have a total and nothing else. */
export const hasParts = (usage: Usage): boolean => usage.input !== 0 || usage.output !== 0;

export const uncachedInput = (usage: Usage): number => usage.input - usage.cachedInput;

/** What Codex calls "tokens used" in `/status` and on exit. */
export const tokensUsed = (usage: Usage): number => Math.max(0, uncachedInput(usage)) + usage.output;

export function sum<T>(values: Iterable<T>, amountOf: (value: T) => number): number {
  let total = 0;
  for (const value of values) total += amountOf(value);
  return total;
}
