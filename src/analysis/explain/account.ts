import type { Source } from "../../model/source.ts";
import { sum } from "../../model/usage.ts";
import { groupBy } from "../../support/collections.ts";
import type { StepCode, WayName } from "./codes.ts";

export interface Step {
  code: StepCode;
  tokens: number;
  sources: Source[];
}

/** A number that a user may hold, with its account: value = the recorded tokens + the steps' tokens + unexplained. */
export interface Figure {
  name: WayName;
  value: number;
  steps: Step[];
  unexplained: number;
  /** The differences for which no cause was found. They can cancel out, and are no less unexplained for that. */
  breaks: { tokens: number; source: Source }[];
}

/** What one line adds to a figure beyond the recorded usage. The code is null if the cause is not known. */
export interface Entry {
  code: StepCode | null;
  tokens: number;
  source: Source;
}

/**
 * Draws up an account from single lines, and from the accounts of any `parts` that the figure adds up. The value is
 * read from the file and the entries come from the ledger, so what remains unexplained is a real check.
 */
export function account(
  name: WayName,
  value: number,
  recorded: number,
  entries: readonly Entry[],
  parts: readonly Figure[] = [],
): Figure {
  const breaks = parts.flatMap((part) => part.breaks);
  const single: Step[] = [];
  for (const { code, tokens, source } of entries) {
    if (tokens === 0) continue;
    if (code) single.push({ code, tokens, sources: [source] });
    else breaks.push({ tokens, source });
  }
  const byCode = groupBy([...single, ...parts.flatMap((part) => part.steps)], (step) => step.code);
  const steps = [...byCode].map(([code, group]) => ({
    code,
    tokens: sum(group, (step) => step.tokens),
    sources: [...new Set(group.flatMap((step) => step.sources))],
  }));
  return { name, value, steps, unexplained: value - recorded - sum(steps, (step) => step.tokens), breaks };
}

export const isExplained = (figure: Figure): boolean => figure.unexplained === 0 && figure.breaks.length === 0;

/** Whether the figure is the recorded usage, with no step between the two. */
export const agrees = (figure: Figure): boolean => figure.steps.length === 0 && isExplained(figure);
