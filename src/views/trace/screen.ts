// What `inspect trace` prints: how the time divides, and then as much of the waterfall as fits about two screens.
import { totalTime, turnTime } from "../../analysis/time.ts";
import { type PlacedTurn, placedTurns } from "../../model/family.ts";
import type { TimelineNeeds } from "../../model/needs.ts";
import type { Thread } from "../../model/thread.ts";
import { durationMs } from "../../model/totals.ts";
import { sum } from "../../model/usage.ts";
import { plural, shortId } from "../../support/words.ts";
import { duration } from "../kit/formats.ts";
import { threadHeading, turnLabel } from "../kit/heading.ts";
import { capturedNotices } from "../kit/notices.ts";
import { type Column, table } from "../kit/table.ts";
import { paint, type Screen, safe, wrap } from "../kit/text.ts";
import { timeInWords } from "../kit/time.ts";
import { type Timeline, type TimelineRow, timelinesOf } from "./rows.ts";
import { LEGEND, noticesOf, waterfallLines } from "./waterfall.ts";

type TimedTurn = PlacedTurn<TimelineNeeds>;

export interface TraceRequest {
  threads: readonly Thread<TimelineNeeds>[];
  only: TimedTurn | undefined;
  /** The most turns in the list and steps in the waterfall. Null for the defaults, and infinite for everything. */
  limit: number | null;
  /** What to type for a thread's session in the next command. */
  argumentOf(thread: Thread): string;
}

/** Up to this many steps and turns, a session is drawn whole. */
const STEPS_DRAWN = 40;
const TURNS_LISTED = 8;

/** Under a list of turns there is less room. */
const STEPS_UNDER_A_LIST = 16;

const lengthOf = ({ turn }: TimedTurn): number => durationMs(turn) ?? 0;

function answerLines(screen: Screen, turns: readonly TimedTurn[]): string[] {
  const time = totalTime(turns);
  const words = time ? timeInWords(time) : "";
  if (turns.length < 2 || words === "") return [];
  const text = `${plural(turns.length, "turn")} took ${duration(sum(turns, lengthOf))}: ${words}.`;
  return ["", ...wrap(screen, text).map((line) => paint(screen, "bold", line))];
}

function slowestTable(screen: Screen, turns: readonly TimedTurn[], ofSeveralThreads: boolean): string[] {
  const rows = turns.map((placed) => ({ ...placed, time: turnTime(placed.thread, placed.turn) }));
  type Row = (typeof rows)[number];
  const timeColumn = (title: string, msOf: (row: Row) => number | undefined): Column<Row> => ({
    title,
    align: "right",
    cell: (row) => (msOf(row) ? duration(msOf(row) ?? 0) : ""),
  });
  const columns: Column<Row>[] = [
    { title: "Thread", cell: ({ thread }) => (ofSeveralThreads ? safe(shortId(thread.id)) : "") },
    { title: "Turn", align: "right", cell: ({ turn }) => String(turn.index) },
    { title: "Prompt", least: 12, cell: ({ turn }) => turnLabel(turn) },
    timeColumn("Time", lengthOf),
    timeColumn("Model", ({ time }) => time?.modelMs),
    timeColumn("Tools", ({ time }) => time?.toolsMs),
    timeColumn("Waiting", ({ time }) => time?.waitingMs),
    timeColumn("Other", ({ time }) => time?.otherMs),
  ];
  return table(screen, columns, rows);
}

/** The turn's own row, its longest steps with the rows that they stand under, and any step with a notice. */
function withLongestSteps(timeline: Timeline, most: number): Timeline {
  const { rows } = timeline;
  const weightOf = (row: TimelineRow) => (durationMs(row) ?? 0) + (row.call?.waitedMs ?? 0);
  const longest = new Set(
    rows
      .slice(1)
      .sort((a, b) => weightOf(b) - weightOf(a))
      .slice(0, most),
  );
  let neededBelow = 1;
  const kept = rows.toReversed().filter((row) => {
    const isKept = row.depth < neededBelow || longest.has(row) || noticesOf(row).length > 0;
    if (isKept) neededBelow = row.depth;
    return isKept;
  });
  return { ...timeline, rows: kept.reverse() };
}

function fitsWhole(timelines: Iterable<Timeline>, steps: number): boolean {
  let left = steps;
  for (const { rows } of timelines) {
    left -= rows.length - 1;
    if (left < 0) return false;
  }
  return true;
}

function* shortened(screen: Screen, { threads, limit }: TraceRequest, turns: readonly TimedTurn[]): Generator<string> {
  const slowest = turns.toSorted((a, b) => lengthOf(b) - lengthOf(a)).slice(0, limit ?? TURNS_LISTED);
  const isList = turns.length > 1;
  if (isList) {
    const which = slowest.length < turns.length ? `The ${slowest.length} slowest turns` : "The turns, slowest first";
    yield* [
      "",
      `${which}:`,
      ...slowestTable(
        screen,
        slowest,
        turns.some(({ thread }) => thread !== turns[0]?.thread),
      ),
    ];
  }
  for (const whole of timelinesOf(threads, slowest[0])) {
    const timeline = withLongestSteps(whole, limit ?? (isList ? STEPS_UNDER_A_LIST : STEPS_DRAWN));
    yield* waterfallLines(screen, threads, [timeline], false);
    const hidden = whole.rows.length - timeline.rows.length;
    if (hidden > 0)
      yield paint(screen, "dim", `  These are the longest; ${plural(hidden, "step is", "steps are")} left out.`);
  }
}

export function* traceScreen(screen: Screen, request: TraceRequest): Generator<string> {
  const { threads, only, limit, argumentOf } = request;
  const turns = only ? [only] : placedTurns(threads).filter(({ turn }) => !turn.origin);
  const [first] = turns;
  if (!first) return yield "No turn recorded.";
  const isOneThread = turns.every(({ thread }) => thread === first.thread);
  if (isOneThread) yield* threadHeading(screen, first.thread);
  yield* answerLines(screen, turns).slice(isOneThread ? 0 : 1);

  const isWhole =
    turns.length <= (limit ?? TURNS_LISTED) && fitsWhole(timelinesOf(threads, only), limit ?? STEPS_DRAWN);
  if (isWhole) yield* waterfallLines(screen, threads, timelinesOf(threads, only), !isOneThread);
  else yield* shortened(screen, request, turns);

  const session = isOneThread ? argumentOf(first.thread) : "THREAD";
  const notes = [
    ...LEGEND,
    isWhole && turns.length > 1 && "Each turn has its own time scale.",
    capturedNotices(turns.map(({ turn }) => turn)),
    !isWhole &&
      (turns.length > 1
        ? "--turn N draws another turn, and --verbose draws everything."
        : "--verbose draws every step."),
    `\`inspect ${session} --turn ${turns.length === 1 ? first.turn.index : "N"}\` gives the line of each request and call.`,
  ];
  yield "";
  for (const note of notes) if (note) yield* wrap(screen, note);
}
