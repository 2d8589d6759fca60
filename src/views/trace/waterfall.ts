import { compactionsOf } from "../../analysis/context/compactions.ts";
import type { TimelineNeeds } from "../../model/needs.ts";
import type { Compaction, HistorySize } from "../../model/request.ts";
import type { Thread } from "../../model/thread.ts";
import { grouped, plural } from "../../support/words.ts";
import { bytes, duration } from "../kit/formats.ts";
import { threadHeading, turnLabel } from "../kit/heading.ts";
import { describeNotice, describeWait } from "../kit/notices.ts";
import { usageNote } from "../kit/requests.ts";
import { paint, type Screen, type Style, safe, truncate, widthOf, wrap } from "../kit/text.ts";
import { outcomeInWords, timed, waitsOf } from "../kit/time.ts";
import { steeringLines, timeLines } from "../kit/turn-notes.ts";
import { rowLabel, type Timeline, type TimelineRow } from "./rows.ts";

const LOOKS: Record<TimelineRow["kind"], { fill: string; style: Style }> = {
  turn: { fill: "━", style: "bold" },
  sample: { fill: "█", style: "cyan" },
  compact: { fill: "▓", style: "magenta" },
  install: { fill: "▼", style: "green" },
  tool: { fill: "░", style: "dim" },
};

const WAIT = "·";
const NOTICE = "◆";

export const LEGEND = [
  "█ model request (sample)  ▓ compaction (compact)  ▼ new history (install)",
  `░ tool running  ${WAIT} tool waiting  ~ inferred time  ? not recorded`,
];

const TIME_WIDTH = 8;
const TOKENS_WIDTH = 11;
const SHORTEST_IDLE_MS = 1000;

/** A notice belongs to the request that it arrived in, or else to the turn. */
export const noticesOf = ({ kind, turn, request }: TimelineRow) =>
  kind === "install" || kind === "tool" ? [] : turn.notices.filter((notice) => notice.request === request);

function track(row: TimelineRow, { startMs, endMs }: Timeline, width: number): string {
  const { startedAt, call } = row;
  if (startedAt === null) return "";
  const endedAt = row.endedAt ?? startedAt;
  const cell = (time: number) =>
    Math.max(0, Math.min(width - 1, Math.floor(((time - startMs) / (endMs - startMs || 1)) * width)));
  const from = cell(startedAt);
  const waitedFrom = cell(startedAt - (call?.waitedMs ?? 0));
  const cells = [
    ..." ".repeat(waitedFrom),
    ...WAIT.repeat(from - waitedFrom),
    ...LOOKS[row.kind].fill.repeat(Math.max(1, cell(endedAt) - from + Number(endedAt >= endMs))),
  ];
  for (const { at } of noticesOf(row)) cells[Math.max(from, Math.min(cells.length - 1, cell(at ?? 0)))] = NOTICE;
  return cells.join("");
}

const failureOf = ({ call, error }: TimelineRow): string =>
  error === null ? "" : safe(call ? outcomeInWords(call) : error.replaceAll("_", " "));

const labelWidthOf = ({ width }: Screen): number => Math.min(48, Math.max(18, Math.round(width * 0.38)));

const labelOf = (row: TimelineRow): string => "  ".repeat(row.depth) + safe(rowLabel(row, true));

/** A failure stands beside the label where it fits, and otherwise on a line of its own. */
const failureFits = (screen: Screen, row: TimelineRow): boolean =>
  widthOf(`${labelOf(row)} ✗ ${failureOf(row)}`) <= labelWidthOf(screen);

function rowLine(screen: Screen, row: TimelineRow, timeline: Timeline): string {
  const { depth, kind, tokens, error, request } = row;
  const labelWidth = labelWidthOf(screen);
  const failure = error !== null && failureFits(screen, row) ? ` ✗ ${failureOf(row)}` : "";
  const label = truncate(labelOf(row) + failure, labelWidth);
  const isUnrecorded = kind === "turn" ? row.turn.requests.length > 0 : kind === request?.phase;
  const amount = tokens === null ? (isUnrecorded ? "?" : "") : grouped(tokens);
  const drawn = track(row, timeline, Math.max(8, screen.width - labelWidth - TIME_WIDTH - TOKENS_WIDTH - 4));
  const styled = paint(screen, error ? "red" : depth === 0 ? "bold" : undefined, label);
  const figures = `${timed(row).padStart(TIME_WIDTH)} ${amount.padStart(TOKENS_WIDTH)}`;
  return `${styled}${" ".repeat(labelWidth - widthOf(label))} ${figures}  ${paint(screen, LOOKS[kind].style, drawn)}`.trimEnd();
}

const size = (tokens: number | null): string => (tokens === null ? "unknown" : grouped(tokens));

function compactionNote({ install, contextBefore, sent }: Compaction, nextInput: number | null): string {
  if (!install) return `context ${size(contextBefore)} before; nothing was installed`;
  const history = (of: HistorySize | null) => (of ? `${plural(of.items, "item")} (${bytes(of.bytes)})` : "unknown");
  const items = sent || install.installed ? `; history ${history(sent)} → ${history(install.installed)}` : "";
  return `context ${size(contextBefore)} → estimate ${size(install.estimatedTokens)} → next input ${size(nextInput)}${items}`;
}

/** What is said under a row. */
function notesOf(screen: Screen, row: TimelineRow, nextInputs: Map<Compaction, number | null>): string[] {
  const { kind, call, compaction, newWindow, error, request } = row;
  const notices = noticesOf(row);
  const endsCompaction = compaction && kind === (compaction.install ? "install" : "compact");
  return [
    error !== null && !failureFits(screen, row) ? `✗ ${failureOf(row)}` : "",
    ...(call ? waitsOf(call) : []).map(({ what, ms }) => `${WAIT} ${what}: ${duration(ms)}`),
    kind === "sample" && request ? usageNote(request) : "",
    newWindow ? `no summary was made; context ${size(newWindow.contextBefore)} before` : "",
    endsCompaction ? compactionNote(compaction, nextInputs.get(compaction) ?? null) : "",
    ...notices.map((notice) => `${NOTICE} SafetyBuffering, ${describeNotice(notice)}`),
    describeWait(notices),
  ].filter(Boolean);
}

export function* waterfallLines(
  screen: Screen,
  threads: readonly Thread<TimelineNeeds>[],
  timelines: Iterable<Timeline>,
  withHeadings: boolean,
): Generator<string> {
  const nextInputs = new Map(threads.flatMap(compactionsOf).map((one) => [one.compaction, one.nextInput]));
  let previous: Timeline | undefined;
  for (const timeline of timelines) {
    const { thread, turn, rows } = timeline;
    if (withHeadings && thread !== previous?.thread) yield* ["", ...threadHeading(screen, thread)];
    const idleMs = thread === previous?.thread ? timeline.startMs - (previous.turn.endedAt ?? previous.endMs) : 0;
    yield idleMs >= SHORTEST_IDLE_MS ? `\n${paint(screen, "dim", `⋯ ${duration(idleMs)} idle`)}\n` : "";
    yield truncate(`> ${turnLabel(turn)}`, screen.width);
    yield* [...steeringLines(screen, turn), ...timeLines(screen, timeline)];
    for (const row of rows) {
      yield rowLine(screen, row, timeline);
      for (const note of notesOf(screen, row, nextInputs))
        yield* wrap(screen, note, "  ".repeat(row.depth + 1)).map((line) => paint(screen, "yellow", line));
    }
    previous = timeline;
  }
}
