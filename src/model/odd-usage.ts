import type { Usage } from "./usage.ts";

/** A part of the usage that some providers leave out of the figure that should hold it, or count twice in it. */
interface Misplaced {
  input: number;
  output: number;
}

function misplacements({ cachedInput, cacheWriteInput, reasoningOutput }: Usage): Misplaced[] {
  const inputs = [0, cachedInput, cacheWriteInput, cachedInput + cacheWriteInput];
  return [0, reasoningOutput].flatMap((output) => inputs.map((input) => ({ input, output })));
}

/** How to change input and output so that they add up to the provider's total. */
function correction(usage: Usage): Misplaced {
  const { input, cachedInput, output, total } = usage;
  const surplus = total - input - output;
  const sign = Math.sign(surplus);
  const exact = misplacements(usage).find((parts) => parts.input + parts.output === Math.abs(surplus));
  if (exact && input + sign * exact.input >= 0 && output + sign * exact.output >= 0)
    return { input: sign * exact.input, output: sign * exact.output };
  // What no part accounts for is most often reasoning that the provider does not report.
  if (surplus > 0 && cachedInput <= input) return { input: 0, output: surplus };
  // A total that does not even cover the output was never filled in.
  return total > output ? { input: surplus, output: 0 } : { input: 0, output: 0 };
}

/**
 * Brings a provider's usage to Codex's definitions, and keeps the provider's total. Usage that already follows them is
 * given back as the same object. For example, 775 input, 4,352 cached and 531 output with a total of 5,658 has the
 * cached tokens outside the input, which becomes 5,127.
 */
export function soundUsage(usage: Usage): Usage {
  const addsUp = usage.total === usage.input + usage.output;
  if (addsUp && usage.cachedInput <= usage.input && usage.reasoningOutput <= usage.output) return usage;
  const added = correction(usage);
  const input = usage.input + added.input;
  const output = usage.output + added.output;
  const cachedInput = Math.min(usage.cachedInput, input);
  return {
    input,
    cachedInput,
    cacheWriteInput: Math.min(usage.cacheWriteInput, input - cachedInput),
    output,
    reasoningOutput: Math.min(usage.reasoningOutput, output),
    total: input + output,
  };
}
