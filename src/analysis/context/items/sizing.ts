import type { HeldItem } from "./held.ts";

export const weightOf = (held: HeldItem): number => held.size.weight;
export const sizeNow = (held: HeldItem): number => held.tokens;
export const isReasoning = (held: HeldItem): boolean => held.size.category === "reasoning";

/**
 * Shares a whole number out in proportion to weights, as whole numbers that add up to it exactly. Rounding the running
 * sum keeps every share within one of its true value. Weights that are all zero count as equal.
 */
export function apportion(total: number, weights: readonly number[]): number[] {
  const whole = weights.reduce((a, b) => a + b, 0);
  let running = 0;
  let given = 0;
  return weights.map((weight, index) => {
    running += weight;
    const reached = Math.round(total * (whole > 0 ? running / whole : (index + 1) / weights.length));
    const share = reached - given;
    given = reached;
    return share;
  });
}

/** Gives items that are not yet in the context their shares of some tokens. */
export function size(total: number, heldItems: readonly HeldItem[], weigh: (held: HeldItem) => number): void {
  const shares = heldItems.length > 1 ? apportion(total, heldItems.map(weigh)) : null;
  heldItems.forEach((held, index) => {
    held.tokens = shares?.[index] ?? total;
  });
}

/** The model's own items cost, as input, what they cost as output. Those of one response stand together. */
export function sizeWritten(heldItems: readonly HeldItem[]): void {
  for (let first = 0, end = 0; first < heldItems.length; first = end) {
    const request = heldItems[first]?.writtenBy;
    while (heldItems[end]?.writtenBy === request) end++;
    const response = heldItems.slice(first, end);
    const { output = 0, reasoningOutput = 0 } = request?.usage ?? {};
    size(reasoningOutput, response.filter(isReasoning), weightOf);
    size(
      Math.max(0, output - reasoningOutput),
      response.filter((held) => !isReasoning(held)),
      weightOf,
    );
  }
}
