// Release 0.2.0 recorded whole turns, in one file for each address, set of headers and choice of options. Its spans had
// other ids, so sending one of those turns again would count its tokens twice. The files are read and never changed.
import { hash } from "node:crypto";
import { inPeriod } from "../../model/period.ts";
import { timeInId } from "../../model/source.ts";
import { entryOf } from "../../support/collections.ts";
import { LONGEST_REST_MS } from "../finality.ts";
import type { TraceView } from "../identity.ts";
import type { PlanEntry, TurnPlan } from "../plan.ts";
import { usageOn } from "../span.ts";
import type { Destination } from "./destination.ts";
import type { SpanResource } from "./environment.ts";
import { RecordFile } from "./record-file.ts";

/** The names that the files of this receiver and view would have, without and with `--tag-project`. */
export function version1Names({ url, headers }: Destination, view: TraceView, resource: SpanResource): string[] {
  if (view.tracePer !== "turn" || view.parent) return [];
  const sorted = (pairs: object) => Object.entries(pairs).sort();
  return [false, true].map((tagProject) => {
    const key = [url.href, sorted(headers), view.content, view.nameTurns, tagProject, sorted(resource)];
    return `${hash("sha256", JSON.stringify(key)).slice(0, 16)}.jsonl`;
  });
}

/** A turn without an id is written as `3@START`. A migration changes its number, and leaves its start. */
const withoutNumber = (key: string): string => key.replace(/^\d+(?=@\d)/, "");

/**
 * An unfinished turn was sent once it had rested for a day, so what follows its first such rest is new. So is the usage
 * of a request whose `token_count` waited for the tool call in which the turn rested.
 */
function afterFirstRest(entries: readonly PlanEntry[]): PlanEntry[] {
  const work = entries.slice(1);
  const rest = work.findIndex(
    ({ span }, place) => span.endMs - (work[place - 1]?.span.endMs ?? span.startMs) >= LONGEST_REST_MS,
  );
  if (rest === -1) return [];
  const caller = work.slice(0, rest).findLast(({ span }) => usageOn(span));
  const waited =
    "gen_ai.tool.name" in (work[rest]?.span.attributes ?? {}) && !caller?.span.attributes["gen_ai.response.id"];
  return entries.filter((entry, place) => place === 0 || place > rest || (waited && entry === caller));
}

export class Version1Record {
  private readonly threads = new Map<string, Set<string>>();

  constructor(files: readonly string[]) {
    for (const file of files)
      for (const { threadId, turns } of new RecordFile<{ threadId: string; turns: string[] }>(file).readNew())
        if (threadId && Array.isArray(turns))
          for (const key of turns) entryOf(this.threads, threadId, () => new Set()).add(withoutNumber(key));
  }

  /** The turn's spans that were not sent. */
  unsentOf({ threadId, turn, entries, removed }: TurnPlan): PlanEntry[] {
    const sent = this.threads.get(threadId);
    if (!sent || !turn) return entries;
    const startOf = (key: string) =>
      key.startsWith("@") ? Number.parseInt(key.slice(1), 10) : timeInId(key.slice(0, 36));
    if (removed && [...sent].some((key) => inPeriod(removed.period, startOf(key)))) return [];
    const key = withoutNumber(turn.id ?? `${turn.index}@${turn.startedAt}`);
    if (sent.has(key)) return [];
    return sent.has(`${key} unfinished`) ? afterFirstRest(entries) : entries;
  }
}
