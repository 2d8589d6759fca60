import { agrees, type Figure, isExplained } from "../../analysis/explain/account.ts";
import type { UnrecordedRequest } from "../../analysis/explain/explain.ts";
import type { Way } from "../../analysis/explain/ways/way.ts";
import { type Finding, isWarning } from "../../model/findings.ts";
import type { Source } from "../../model/source.ts";
import { groupBy, largest } from "../../support/collections.ts";
import { shellWord } from "../../support/shell.ts";
import { plural } from "../../support/words.ts";
import { paint, place, type Screen, wrap } from "../kit/text.ts";
import { accountLines, amountIn, linesWords, OUTSIDE_ANY_FILE, unrecordedSentences } from "./words.ts";

/** The parts that the terminal shows for a thread, a period and `--expect` alike. */

export interface Layout extends Screen {
  verbose: boolean;
  /** The most rows in a list. */
  limit: number;
}

const LINES_LISTED = 3;

const mostLines = ({ verbose }: Layout): number => (verbose ? Number.POSITIVE_INFINITY : LINES_LISTED);

const pointer = (layout: Layout, source: Source, indent: number): string =>
  paint(layout, "dim", `${" ".repeat(indent)}--> ${place(source)}`);

/** A paragraph whose first words are bold. */
export function titled(layout: Layout, title: string, text: string): string[] {
  const [first = "", ...rest] = wrap(layout, `${title} ${text}`.trimEnd());
  return [paint(layout, "bold", first.slice(0, title.length)) + first.slice(title.length), ...rest];
}

/** Where the lines may be of any file, each step also points at the first of them, or with `--verbose` at all. */
function accountBlock(layout: Layout, { figure, recorded, scope }: Way): string[] {
  const lines = accountLines(figure, recorded, scope);
  const value = `= ${amountIn(figure, figure.value)}`;
  const width = largest([value, ...lines.map(({ amount }) => amount)], (text) => text.length);
  const isOwn = ({ file }: Source) => scope.kind !== "period" && scope.thread.files.every((one) => one === file);
  const rows = lines.flatMap(({ amount, code, text, sources }) => {
    const lead = paint(layout, code === "unexplained" ? "red" : undefined, `  ${amount.padStart(width)}  `);
    const where = sources.length > 0 ? `, ${linesWords(sources, mostLines(layout))}` : "";
    const pointed = sources.every(isOwn) ? [] : sources.slice(0, layout.verbose ? undefined : 1);
    return [
      ...wrap(layout, `${text} (${code}${where})`, lead),
      ...pointed.map((source) => pointer(layout, source, width + 4)),
    ];
  });
  const verdict = isExplained(figure) ? "  nothing unexplained" : "";
  return [...rows, `  ${paint(layout, "bold", value.padStart(width))}${verdict}`];
}

/** A figure's value, what it is, and its account unless it is simply the recorded usage. */
export function wayBlock(layout: Layout, way: Way, words: string, note = ""): string[] {
  const heading = titled(layout, `${amountIn(way.figure, way.figure.value)}${note}`, `is ${words}`);
  return agrees(way.figure) ? heading : [...heading, ...accountBlock(layout, way)];
}

/** Where the requests may be of any file, each kind points at the first of them. */
export const unrecordedList = (
  layout: Layout,
  unrecorded: readonly UnrecordedRequest[],
  ofAnyFile: boolean,
): string[] =>
  [...groupBy(unrecorded, ({ reason }) => reason).values()].flatMap((ofKind) => [
    ...unrecordedSentences(ofKind, mostLines(layout)).flatMap((sentence) => wrap(layout, sentence, "  - ")),
    ...(ofAnyFile ? [pointer(layout, ofKind[0].source, 4)] : []),
  ]);

export function unrecordedBlock(layout: Layout, unrecorded: readonly UnrecordedRequest[], ofAnyFile = false): string[] {
  if (unrecorded.length === 0) return [];
  return [
    ...titled(
      layout,
      `Unrecorded: ${plural(unrecorded.length, "request")}`,
      "left traces but no usage. An estimate is the context just before the request, and enters no total.",
    ),
    ...unrecordedList(layout, unrecorded, ofAnyFile),
  ];
}

/** Over many sessions there are notes of every kind, and the steps have named those that matter. */
export const warningsIn = (findings: readonly Finding[], verbose: boolean): Finding[] =>
  findings.filter((finding) => verbose || isWarning(finding));

export const nextSteps = (layout: Layout): string[] =>
  wrap(
    layout,
    layout.verbose
      ? OUTSIDE_ANY_FILE
      : "For another number, add --expect N; for a bill, --bill FILE. --verbose shows more ways of counting.",
  );

/** The command that opens the first line that the figures name. An unexplained difference comes before any step. */
export function showCommand(figures: readonly Figure[]): string[] {
  const lines = figures.flatMap((figure) => accountLines(figure, 0)).filter(({ sources }) => sources.length > 0);
  const source = (lines.find(({ code }) => code === "unexplained") ?? lines[0])?.sources[0];
  return source ? ["To see what is on a line:", `  inspect show ${shellWord(place(source))}`] : [];
}
