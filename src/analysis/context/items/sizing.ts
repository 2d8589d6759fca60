import { apportion } from "./apportion.ts";
import type { Slot } from "./slot.ts";

export const weightOf = (slot: Slot): number => slot.size.weight;
export const tokensOf = (slot: Slot): number => slot.tokens;
export const isReasoning = (slot: Slot): boolean => slot.size.category === "reasoning";

/** Gives slots that are not yet in the context their shares of some tokens. */
export function size(total: number, slots: readonly Slot[], weigh: (slot: Slot) => number): void {
  const shares = slots.length > 1 ? apportion(total, slots.map(weigh)) : null;
  slots.forEach((slot, index) => {
    slot.tokens = shares?.[index] ?? total;
  });
}

/** The model's own items cost, as input, what they cost as output. Those of one response stand together. */
export function sizeWritten(slots: readonly Slot[]): void {
  for (let first = 0, end = 0; first < slots.length; first = end) {
    const request = slots[first]?.writtenBy;
    while (slots[end]?.writtenBy === request) end++;
    const response = slots.slice(first, end);
    const { output = 0, reasoningOutput = 0 } = request?.usage ?? {};
    size(reasoningOutput, response.filter(isReasoning), weightOf);
    size(
      Math.max(0, output - reasoningOutput),
      response.filter((slot) => !isReasoning(slot)),
      weightOf,
    );
  }
}
