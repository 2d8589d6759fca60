import type { Source } from "../../../model/source.ts";
import { totalsOf } from "../../../model/totals.ts";
import { tokensUsed, type Usage, uncachedInput } from "../../../model/usage.ts";
import { account, type Figure } from "../account.ts";
import type { StepCode, WayName } from "../codes.ts";
import type { CountedRequest } from "../counted.ts";

/** The figures that take the recorded usage, and count some kinds of token or request twice or not at all. */

export function onTopFigures({ total, cachedInput, reasoningOutput }: Usage, source: Source): Figure[] {
  const cached = { code: "cached-twice", tokens: cachedInput, source } as const;
  const reasoning = { code: "reasoning-twice", tokens: reasoningOutput, source } as const;
  return [
    account("cached-on-top", total + cachedInput, total, [cached]),
    account("reasoning-on-top", total + reasoningOutput, total, [reasoning]),
    account("both-on-top", total + cachedInput + reasoningOutput, total, [cached, reasoning]),
  ];
}

export const recordedFigure = ({ total }: Usage): Figure => account("recorded", total, total, []);

export function partFigures(usage: Usage, source: Source): Figure[] {
  const part = (name: WayName, value: number, code: StepCode = "other-tokens") =>
    account(name, value, usage.total, [{ code, tokens: value - usage.total, source }]);
  return [
    part("uncached-total", tokensUsed(usage), "cached-input"),
    part("input", usage.input),
    part("uncached-input", uncachedInput(usage)),
    part("cached", usage.cachedInput),
    part("output", usage.output),
  ];
}

/** What a tool gets that files usage under the conversation's messages, since a compaction has no message. */
export function withoutCompactions(requests: readonly CountedRequest[]): Figure[] {
  const entries = requests.flatMap(({ phase, usage, source }) =>
    phase === "compact" && usage ? [{ code: "compactions", tokens: -usage.total, source } as const] : [],
  );
  if (entries.length === 0) return [];
  const { usage } = totalsOf(requests.filter(({ phase }) => phase !== "compact"));
  return [account("without-compactions", usage.total, totalsOf(requests).usage.total, entries)];
}
