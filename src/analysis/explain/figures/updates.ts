import type { UsageUpdate } from "../../../model/capture.ts";
import type { Thread } from "../../../model/thread.ts";
import { requestsOf } from "../../../model/totals.ts";
import { hasParts, sum, type Usage } from "../../../model/usage.ts";
import { groupBy } from "../../../support/collections.ts";
import { account, type Entry, type Figure } from "../account.ts";

const keyOf = ({ input, cachedInput, output }: Usage): string => `${input} ${cachedInput} ${output}`;

/** Each live update is paired with one recorded request. What is left over on either side is the difference. */
function updateEntries(thread: Thread<"counts">, updates: readonly UsageUpdate[]): Entry[] {
  const unreported = groupBy(requestsOf(thread.turns), ({ usage }) => usage && keyOf(usage));
  const seen = new Set([
    ...unreported.keys(),
    ...requestsOf(thread.inheritance?.turns ?? []).map(({ usage }) => usage && keyOf(usage)),
  ]);
  const totals = new Set<string>();
  const entries: Entry[] = [];
  for (const { last, total, replayed, source } of updates) {
    const key = keyOf(last);
    const isNew = !replayed && hasParts(last) && !totals.has(keyOf(total));
    totals.add(keyOf(total));
    if (isNew && unreported.get(key)?.shift()) continue;
    const madeUp = hasParts(total) || total.total === 0 ? "context-estimate" : "overflow-fill";
    const code = replayed ? "usage-replay" : !hasParts(last) ? madeUp : seen.has(key) ? "repeated-count" : null;
    entries.push({ code, tokens: last.total, source });
    if (replayed) seen.add(key);
  }
  for (const { usage, source } of [...unreported.values()].flat())
    entries.push({ code: "no-update", tokens: -(usage?.total ?? 0), source });
  return entries;
}

/** What a client of the app server gets by adding up every `thread/tokenUsage/updated`. */
export function appServerSum(thread: Thread<"counts">, updates: readonly UsageUpdate[], recorded: number): Figure {
  const value = sum(updates, (update) => update.last.total);
  return account("app-server-sum", value, recorded, updateEntries(thread, updates));
}
