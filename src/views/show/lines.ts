import type { LineRole, RequestTie } from "../../analysis/line-role.ts";
import type { RawLine, RawRecord } from "../../model/excerpt.ts";
import type { Finding } from "../../model/findings.ts";
import { grouped, shortId } from "../../support/words.ts";
import { diagnostics } from "../kit/diagnostics.ts";
import { threadHeading } from "../kit/heading.ts";
import { requestNumber } from "../kit/requests.ts";
import { paint, paragraphs, place, type Screen, safe, wrap } from "../kit/text.ts";
import { fieldLines, type Room, textLines } from "./fields.ts";

export interface ShownLine extends RawLine {
  /** False for the neighbours that `--context` adds. */
  chosen: boolean;
  role: LineRole | null;
  findings: Finding[];
}

const ALL = Number.POSITIVE_INFINITY;
const ROOMS = {
  full: { characters: ALL, lines: ALL, entries: ALL, rows: ALL },
  chosen: { characters: 800, lines: 12, entries: 8, rows: 80 },
  neighbour: { characters: 160, lines: 3, entries: 3, rows: 20 },
} satisfies Record<string, Room>;

const TIES: Record<RequestTie, string> = {
  usage: "the usage of",
  output: "written by the model in",
  "tool-result": "the result of a tool that was called in",
  install: "where Codex installed the result of",
  after: "after",
};

function roleInWords({ turn, inherited, request: tied }: LineRole): string {
  if (inherited) return "Copied from the parent thread, and not counted in this one.";
  if (!turn) return "Before the first turn in this file.";
  if (!tied) return `Turn ${turn.index}.`;
  const { request, tie } = tied;
  const number = requestNumber(turn, turn.requests.indexOf(request));
  const tokens = request.usage ? `${grouped(request.usage.total)} tokens` : "no usage recorded";
  const facts = tie === "after" ? "" : ` (${request.phase === "compact" ? "a compaction, " : ""}${tokens})`;
  return `Turn ${turn.index}, ${TIES[tie]} request ${number}${facts}.`;
}

function title(screen: Screen, { types, at }: RawRecord): string {
  const time = at === null ? [] : [screen.calendar.minute(at) + new Date(at).toISOString().slice(16, 23)];
  return safe([types.join(" / "), ...time].join("  "));
}

function blockOf(screen: Screen, shown: ShownLine, room: Room, marked: boolean): string[] {
  const { source, records, text, role, findings } = shown;
  const heading = (words: string) =>
    wrap(screen, words, `${marked ? "> " : ""}Line ${source.line}  `).map((line) => paint(screen, "bold", line));
  const placed = role ? wrap(screen, roleInWords(role)) : [];
  const bodies = records.map((record, index) => [
    ...heading(title(screen, record)),
    ...(index === 0 ? placed : []),
    ...fieldLines(screen, record.fields, room),
  ]);
  const raw =
    text === null
      ? []
      : [...heading(text === "" ? "is empty" : "as it stands in the file"), ...textLines(screen, text, "  ", room)];
  return paragraphs(
    ...bodies,
    records.length === 0 ? raw.toSpliced(1, 0, ...placed) : raw,
    diagnostics(screen, findings, true),
  );
}

export function showLines(screen: Screen, lines: readonly ShownLine[], full: boolean): string[] {
  const chosen = lines.find((line) => line.chosen);
  const roomFor = (line: ShownLine) => ROOMS[full ? "full" : line.chosen ? "chosen" : "neighbour"];
  const blocks = lines.map((line) => blockOf(screen, line, roomFor(line), line.chosen && lines.length > 1));
  const { thread, turn, inherited } = chosen?.role ?? {};
  const hints = [
    !full && blocks.flat().some((line) => line.includes("…")) && "Add --full for what was cut.",
    thread && turn && !inherited && `\`inspect ${shortId(thread.id)} --turn ${turn.index}\` lists the turn's requests.`,
  ].filter(Boolean);
  return paragraphs(
    [...(thread ? threadHeading(screen, thread) : []), ...(chosen ? [place(chosen.source)] : [])],
    ...blocks,
    hints.length > 0 ? wrap(screen, hints.join(" ")) : [],
  );
}
