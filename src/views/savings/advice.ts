// The sentences of `inspect savings`, as plain data. Nothing here needs Node, so the page can show them too.

import { LEAST_SHARE } from "../../analysis/savings/savings.ts";
import { RELATIVE_WEIGHTS } from "../../analysis/savings/scale.ts";
import { grouped, listed, plural, shortId } from "../../support/words.ts";
import { percent } from "../kit/formats.ts";
import type { ReplayDocument, SavingsDocument, SessionShareDocument } from "./document.ts";

/** A change or a drain, as one entry of the list. */
export interface Advice {
  title: string;
  /** Of the recorded cost. The list is in this order. */
  share: number;
  /** Such as "saves 31%, likely 27%", "saves at most 18%" or "took 7%". */
  effect: string;
  /** The line for `config.toml`. */
  config: string | null;
  /** What the change gives up, or what helps against the drain. */
  note: string;
  /** The sessions where it matters most. Null if there is only one session. */
  where: string | null;
}

const inPercent = (share: number): string => percent(Math.abs(share), 1);

export function effectOf({ savedShare, likelySavedShare: likely }: ReplayDocument): string {
  if (savedShare === 0) return "changes nothing";
  if (savedShare < 0) return `costs ${inPercent(savedShare)} more`;
  if (likely === null) return `saves at most ${inPercent(savedShare)}`;
  return `saves ${inPercent(savedShare)}, likely ${likely > 0 ? inPercent(likely) : "nothing"}`;
}

const times = (count: number): string => (count === 1 ? "once" : `${grouped(count)} times`);

/** The largest first. */
export function adviceOf(document: SavingsDocument): Advice[] {
  const { recordedCompactions, changes, drains, cost } = document;
  function where(whole: number, sessions: readonly SessionShareDocument[]): string | null {
    if (document.sessions === 1 || whole <= 0) return null;
    const parts = sessions.map(
      ({ threadId, share }, index) =>
        `${shortId(threadId)} (${inPercent(Math.min(1, share / whole))}${index === 0 ? " of it" : ""})`,
    );
    return listed(parts) || null;
  }
  const ofChanges = changes.map((change): Advice => {
    const { title, config, givesUp, compactions, savedShare: share } = change;
    const before = recordedCompactions > 0 ? `, not ${times(recordedCompactions)}` : "";
    const more = compactions > recordedCompactions ? ` Compacts ${times(compactions)}${before}.` : "";
    const note = `Gives up ${givesUp}.${more}`;
    return { title, share, effect: effectOf(change), config, note, where: where(share, change.sessions) };
  });
  const ofDrains = drains.map(
    ({ title, share, remedy, note, sessions }): Advice => ({
      title,
      share,
      effect: `took ${cost.complete && cost.tieredAtStandardRates === 0 ? "" : "about "}${inPercent(share)}`,
      config: null,
      note: remedy ? `Remedy: ${remedy}.` : `No remedy is confirmed.${note ? ` ${note}` : ""}`,
      where: where(share, sessions),
    }),
  );
  return [...ofChanges, ...ofDrains].sort((a, b) => b.share - a.share);
}

export const NOTHING_TO_RECOMMEND = `No change would have saved ${inPercent(LEAST_SHARE)} of the cost, and no drain took that much.`;

function likelyNote({ refetch: { tokens, ownCompactions } }: SavingsDocument): string {
  const source = ownCompactions > 0 ? `${grouped(ownCompactions)} of yours` : "published rollouts";
  return `"Likely" lets it read ${plural(tokens, "token")} again after each compaction, going by ${source}.`;
}

function weightsNote({ cost }: SavingsDocument): string {
  const { cachedInput, output } = RELATIVE_WEIGHTS;
  const weights = `cached input weighs ${cachedInput} and output ${output} times as much`;
  if (cost.usd === 0) return `There is no price to go by, so beside other input, ${weights}.`;
  if (cost.unpricedTokens === 0) return "";
  return `Without a price, the input of ${listed(cost.unpricedModels)} counts at the others' average, and ${weights}.`;
}

/** What the figures rest on. */
export function caveatsOf(document: SavingsDocument): string[] {
  const { changes, alreadySet } = document;
  return [
    alreadySet.length > 0 ? `Your config.toml already sets ${listed(alreadySet)}.` : "",
    changes.length > 0 ? "The replay assumes the same work, but a model may fetch again what it lacks." : "",
    changes.some(({ likelySavedShare }) => likelySavedShare !== null) ? likelyNote(document) : "",
    "Percentages are of the cost, not of a limit.",
    weightsNote(document),
  ].filter(Boolean);
}
