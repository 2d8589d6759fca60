import type { CallKind, RequestEntry } from "../../model/history.ts";
import { NO_FINGERPRINT } from "../../model/item-events.ts";
import type { Request } from "../../model/request.ts";
import type { Source } from "../../model/source.ts";
import type { Thread } from "../../model/thread.ts";
import { isAutomatic, type Turn } from "../../model/turn.ts";
import { sum, type Usage } from "../../model/usage.ts";
import { groupBy } from "../../support/collections.ts";
import { turnFinder } from "./steps.ts";

/** Requests in a row that repeat a few calls and learn next to nothing, each at the price of the whole context. */
export interface PollingRun {
  /** The turn in which it begins. It can go on through turns that nobody typed. */
  turn: Turn;
  /** The line of the first call. */
  source: Source;
  /** The first call. Null unless the items were read. */
  call: CallKind | null;
  requests: Request[];
  inputTokens: number;
}

/** How many times one of the calls must be made for a run to count as polling. */
const LEAST_POLLS = 3;

/** A request that read more new tokens than this, or wrote more, is more than a poll. */
const MOST_TOKENS = 1000;

interface Step {
  entry: RequestEntry;
  usage: Usage;
  turn: Turn;
}

const isAnswer = ({ entry }: Step): boolean => entry.callLine === 0;

/** Where a goal or a hook asks again at once, an answer such as "still waiting" is part of the polling. */
function mayBePoll(step: Step): boolean {
  const { entry, usage, turn } = step;
  if (entry.request.phase !== "sample" || entry.search || usage.output > MOST_TOKENS) return false;
  return isAnswer(step) ? isAutomatic(turn) || entry.request.causedByHook : entry.fingerprint !== NO_FINGERPRINT;
}

/** The prompt with which Codex begins a turn by itself teaches the model nothing, however long it is. */
const learntNothing = (before: Step, { usage, turn }: Step): boolean =>
  turn === before.turn ? usage.input - before.usage.total <= MOST_TOKENS : isAutomatic(turn);

/** Splits steps into rows, leaving out those that fail `belongs`, and beginning anew where `follows` fails. */
function rowsOf(steps: readonly Step[], belongs: (step: Step) => boolean, follows?: typeof learntNothing): Step[][] {
  const rows: Step[][] = [];
  let before: Step | null = null;
  for (const step of steps) {
    const isIn = belongs(step);
    if (isIn && before && (follows?.(before, step) ?? true)) rows.at(-1)?.push(step);
    else if (isIn) rows.push([step]);
    before = isIn ? step : null;
  }
  return rows.filter(({ length }) => length >= LEAST_POLLS);
}

/** The parts of a row in which every call comes again, in any order. A call that is made once is work, and divides it. */
function repeatingParts(row: Step[]): Step[][] {
  const calls = groupBy(
    row.filter((step) => !isAnswer(step)),
    ({ entry }) => entry.fingerprint,
  );
  const repeats = (step: Step) => isAnswer(step) || calls.get(step.entry.fingerprint)?.length !== 1;
  if (!row.every(repeats)) return rowsOf(row, repeats).flatMap(repeatingParts);
  if (![...calls.values()].some(({ length }) => length >= LEAST_POLLS)) return [];
  return [
    row.slice(
      row.findIndex((step) => !isAnswer(step)),
      row.findLastIndex((step) => !isAnswer(step)) + 1,
    ),
  ];
}

/** The thread's polling runs, in order. */
export function pollingRuns(thread: Thread<"history">): PollingRun[] {
  const turnOf = turnFinder(thread);
  const steps: Step[] = [];
  for (const entry of thread.history) {
    if (entry.kind !== "request" || !entry.request.usage) continue;
    const turn = turnOf(entry.request);
    if (turn) steps.push({ entry, usage: entry.request.usage, turn });
  }
  return rowsOf(steps, mayBePoll, learntNothing)
    .flatMap(repeatingParts)
    .map((run) => {
      const { turn, entry } = run[0] as Step;
      return {
        turn,
        source: { file: entry.request.source.file, line: entry.callLine },
        call: entry.call,
        requests: run.map((step) => step.entry.request),
        inputTokens: sum(run, ({ usage }) => usage.input),
      };
    });
}
