// The sentences with which a report begins, in the terminal and in Markdown.
import type { Family } from "../../model/family.ts";
import type { Turn } from "../../model/turn.ts";
import { groupBy } from "../../support/collections.ts";
import { grouped, listed, plural } from "../../support/words.ts";
import { type Counted, costCell } from "../kit/columns.ts";
import { percent } from "../kit/formats.ts";
import { requestsInWords } from "../kit/requests.ts";
import { failureInWords } from "../kit/turn-notes.ts";

/** "12 turns used 4,111,140 tokens ($3.20) in 142 requests. 96% of the input was cached." */
export function usageSentence(subject: string, { totals, cost }: Counted): string {
  const { usage, recordedRequests, unrecordedRequests } = totals;
  if (recordedRequests === 0)
    return `No usage recorded${unrecordedRequests > 0 ? `: ${plural(unrecordedRequests, "request")} left no usage` : ""}.`;
  const dollars = costCell(cost) && ` (${costCell(cost)})`;
  const share = percent(usage.cachedInput, usage.input);
  const cached =
    usage.cachedInput > 0
      ? ` ${share === "100%" && usage.cachedInput < usage.input ? "Over 99%" : share} of the input was cached.`
      : "";
  return `${subject} used ${plural(usage.total, "token")}${dollars} in ${requestsInWords(totals)}.${cached}`;
}

export const familySubject = ([{ turns }, ...children]: Family): string =>
  plural(turns.length, "turn") + (children.length > 0 ? ` and ${plural(children.length, "child thread")}` : "");

const MOST_NUMBERS = 5;

function numbered(turns: readonly Turn[]): string {
  const numbers = turns.map(({ index }) => String(index));
  const shown =
    numbers.length > MOST_NUMBERS
      ? [...numbers.slice(0, MOST_NUMBERS), `${grouped(numbers.length - MOST_NUMBERS)} more`]
      : numbers;
  return `${turns.length === 1 ? "Turn" : "Turns"} ${listed(shown)}`;
}

/** One for each reason: "Turns 4 and 9 failed: stopped by the usage limit." */
export function failureSentences(turns: readonly Turn[]): string[] {
  const byReason = groupBy(
    turns.filter(({ status }) => status === "failed"),
    failureInWords,
  );
  return [...byReason].map(([reason, its]) => `${numbered(its)} failed: ${reason}.`);
}
