import { compactionsOf, type PlacedCompaction } from "../../analysis/context/compactions.ts";
import type { Session } from "../../model/session.ts";
import type { Turn } from "../../model/turn.ts";
import { groupBy } from "../../support/collections.ts";
import { grouped, plural } from "../../support/words.ts";
import { threadHeading, turnLabel } from "../kit/heading.ts";
import { describeNotice, describeWait, noticeSummary } from "../kit/notices.ts";
import { bytes, duration, paint, type Screen, type Style, safe, truncate, widthOf, wrap } from "../kit/text.ts";
import { spanLabel, type Timeline, type TimelineRow } from "./timeline.ts";

const LOOKS: Record<TimelineRow["kind"], { fill: string; style: Style }> = {
  turn: { fill: "━", style: "bold" },
  sample: { fill: "█", style: "cyan" },
  compact: { fill: "▓", style: "magenta" },
  install: { fill: "▼", style: "green" },
  tool: { fill: "░", style: "dim" },
};

const NOTICE = "◆";
const TIME_WIDTH = 8;
const TOKENS_WIDTH = 11;
const SHORTEST_IDLE_MS = 1000;

function track({ span, kind }: TimelineRow, { startMs, endMs }: Timeline, width: number): string {
  const cell = (time: number) =>
    Math.max(0, Math.min(width - 1, Math.floor(((time - startMs) / (endMs - startMs || 1)) * width)));
  const from = cell(span.startMs);
  const cells = [
    ..." ".repeat(from),
    ...LOOKS[kind].fill.repeat(Math.max(1, cell(span.endMs) - from + Number(span.endMs >= endMs))),
  ];
  for (const { name, timeMs } of span.events) {
    if (name === "SafetyBuffering") cells[Math.max(from, Math.min(cells.length - 1, cell(timeMs)))] = NOTICE;
  }
  return cells.join("");
}

function rowLine(screen: Screen, row: TimelineRow, timeline: Timeline): string {
  const { span, depth, kind, tokens, inferred } = row;
  const labelWidth = Math.min(44, Math.max(18, Math.round(screen.width * 0.36)));
  const name = depth === 0 ? `turn ${timeline.turn.index}` : safe(spanLabel(span));
  const label = truncate("  ".repeat(depth) + name + (span.error ? ` ✗ ${safe(span.error)}` : ""), labelWidth);
  const known = span.attributes["rollout.timing"] !== "unknown";
  const time = known ? (inferred ? "~" : "") + duration(span.endMs - span.startMs) : "?";
  const amount = tokens === null ? (span.attributes["rollout.request.unrecorded"] ? "?" : "") : grouped(tokens);
  const drawn = track(row, timeline, Math.max(8, screen.width - labelWidth - TIME_WIDTH - TOKENS_WIDTH - 4));
  const padding = " ".repeat(labelWidth - widthOf(label));
  const styled = paint(screen, span.error ? "red" : depth === 0 ? "bold" : undefined, label);
  return `${styled}${padding} ${time.padStart(TIME_WIDTH)} ${amount.padStart(TOKENS_WIDTH)}  ${paint(screen, LOOKS[kind].style, drawn)}`;
}

function compactionNote({ compaction: { install, contextBefore, sent }, nextInput }: PlacedCompaction): string {
  const size = (tokens: number | null | undefined) => (tokens == null ? "unknown" : grouped(tokens));
  if (!install) return `context ${size(contextBefore)} before; nothing was installed`;
  const history = (of: typeof sent) => (of ? `${plural(of.items, "item")} (${bytes(of.bytes)})` : "unknown");
  const items = sent || install.installed ? `; history ${history(sent)} → ${history(install.installed)}` : "";
  return `context ${size(contextBefore)} → estimate ${size(install.estimatedTokens)} → next input ${size(nextInput)}${items}`;
}

/** What is said under a row, by the thread, line and name of its span. */
function notesOf({ threads }: Session): Map<string, string[]> {
  const notes = new Map<string, string[]>();
  for (const thread of threads) {
    for (const placed of compactionsOf(thread)) {
      const { install, request } = placed.compaction;
      notes.set(`${thread.id} ${(install ?? request).source.line} ${install ? "install" : "compact"}`, [
        compactionNote(placed),
      ]);
    }
    for (const [request, notices] of groupBy(
      thread.turns.flatMap((turn) => turn.notices),
      (notice) => notice.request,
    )) {
      const lines = [
        ...notices.map((notice) => `${NOTICE} SafetyBuffering, ${describeNotice(notice)}`),
        describeWait(notices),
      ];
      notes.set(`${thread.id} ${request?.source.line} sample`, lines.filter(Boolean));
    }
  }
  return notes;
}

export function* waterfall(screen: Screen, session: Session, timelines: Iterable<Timeline>): Generator<string> {
  const notes = notesOf(session);
  const turns: Turn[] = [];
  let previous: Timeline | undefined;
  for (const timeline of timelines) {
    const { thread, turn, rows } = timeline;
    if (thread !== previous?.thread) yield* [...(previous ? [""] : []), ...threadHeading(screen, thread)];
    const idleMs =
      previous && thread === previous.thread ? timeline.startMs - (previous.turn.endedAt ?? previous.endMs) : 0;
    yield idleMs >= SHORTEST_IDLE_MS ? `\n${paint(screen, "dim", `⋯ ${duration(idleMs)} idle`)}\n` : "";
    yield truncate(`> ${turnLabel(turn)}`, screen.width);
    for (const row of rows) {
      yield rowLine(screen, row, timeline);
      const { attributes, name } = row.span;
      const said =
        notes.get(`${attributes["gen_ai.conversation.id"]} ${attributes["rollout.source.line"]} ${name}`) ?? [];
      for (const note of said)
        yield* wrap(screen, note, "  ".repeat(row.depth + 1)).map((line) => paint(screen, "yellow", line));
    }
    turns.push(turn);
    previous = timeline;
  }
  if (!previous) yield "No turn recorded.";
  yield "";
  yield* wrap(screen, "█ sample  ▓ compact  ▼ install  ░ tool  ~ inferred time  ? not recorded");
  yield* wrap(screen, `Each turn has its own time scale. ${noticeSummary(turns)}`);
}
