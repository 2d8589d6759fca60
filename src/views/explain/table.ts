import type { Expectation, Way, WayName } from "../../analysis/explain/expect.ts";
import type { Explanation, ThreadExplanation } from "../../analysis/explain/explain.ts";
import { type Figure, isExplained } from "../../analysis/explain/figures.ts";
import { groupBy, largest } from "../../support/collections.ts";
import { grouped, listed, plural, shortId, signed } from "../../support/words.ts";
import { diagnostics } from "../kit/diagnostics.ts";
import { relationLabel, threadHeading } from "../kit/heading.ts";
import { table } from "../kit/table.ts";
import { lineList, paint, paragraphs, type Screen, safe, wrap } from "../kit/text.ts";
import {
  accountLines,
  agrees,
  contextLeftSentences,
  OUTSIDE_ANY_FILE,
  replaySentences,
  unrecordedSentences,
  WAYS,
  wayScope,
} from "./words.ts";

const LINES_LISTED = 3;
const MATCHES_SHOWN = 3;

/** Those whose account is a single obvious step, and which therefore take one line unless more is asked for. */
const BRIEF: WayName[] = ["cached-on-top", "reasoning-on-top", "both-on-top", "context-size"];

interface Layout extends Screen {
  verbose: boolean;
}

const mostLines = ({ verbose }: Layout): number => (verbose ? Number.POSITIVE_INFINITY : LINES_LISTED);

function titled(layout: Layout, title: string, text: string): string[] {
  const [first = "", ...rest] = wrap(layout, `${title} ${text}`);
  return [paint(layout, "bold", title) + first.slice(title.length), ...rest];
}

function accountBlock(layout: Layout, figure: Figure<WayName>, recorded: number): string[] {
  const lines = accountLines(figure, recorded);
  const value = `= ${grouped(figure.value)}`;
  const amountWidth = Math.max(
    value.length,
    largest(lines, ({ amount }) => amount.length),
  );
  const codeWidth = largest(lines, ({ code }) => code.length);
  const rows = lines.flatMap(({ amount, code, text, sources }) => {
    const lead = paint(
      layout,
      code === "unexplained" ? "red" : undefined,
      `  ${amount.padStart(amountWidth)}  ${code.padEnd(codeWidth)}  `,
    );
    const where = sources.length === 0 ? "" : ` (${lineList(sources, mostLines(layout))})`;
    return wrap(layout, text + where, lead);
  });
  return [
    ...rows,
    `  ${paint(layout, "bold", value.padStart(amountWidth))}${isExplained(figure) ? "  nothing unexplained" : ""}`,
  ];
}

function figureBlocks(layout: Layout, { figures, totals }: ThreadExplanation): string[] {
  const recorded = totals.usage.total;
  const same = figures
    .filter(agrees)
    .map(({ name }) => name)
    .filter((name) => !BRIEF.includes(name));
  const brief = figures.filter((figure) => BRIEF.includes(figure.name) && isExplained(figure) && !layout.verbose);
  const full = figures.filter((figure) => !agrees(figure) && !brief.includes(figure));
  const accounts = [
    ...groupBy(full, ({ value, steps }) => `${value} ${steps.map(({ code, tokens }) => code + tokens)}`).values(),
  ].map(([figure, ...twins]) => {
    const also =
      twins.length > 0 ? `; ${listed(twins.map(({ name }) => name))} ${twins.length > 1 ? "are" : "is"} the same` : "";
    return [
      ...titled(layout, `${figure.name} ${grouped(figure.value)}:`, WAYS[figure.name] + also),
      ...accountBlock(layout, figure, recorded),
    ];
  });
  const briefTable = table(
    layout,
    [
      { title: "", cell: ({ name }) => name },
      { title: "", align: "right", cell: ({ value }) => grouped(value) },
      { title: "", least: 20, cell: ({ name }) => WAYS[name] },
    ],
    brief,
  );
  return paragraphs(
    same.length > 0 ? wrap(layout, `${listed(same)} ${same.length > 1 ? "agree" : "agrees"} with it.`) : [],
    ...accounts,
    briefTable,
  );
}

function recordedLines(layout: Layout, { totals }: ThreadExplanation): string[] {
  if (totals.recordedRequests === 0) return [paint(layout, "bold", "No usage recorded.")];
  return titled(
    layout,
    `Recorded: ${grouped(totals.usage.total)} tokens`,
    `in ${plural(totals.recordedRequests, "request")} of the thread's own.`,
  );
}

function unrecordedBlock(layout: Layout, { unrecorded }: ThreadExplanation): string[] {
  if (unrecorded.length === 0) return [];
  return [
    ...titled(
      layout,
      `Unrecorded: ${plural(unrecorded.length, "request")}`,
      "left traces but no usage. An estimate is the context just before the request, and enters no total.",
    ),
    ...unrecordedSentences(unrecorded, mostLines(layout)).flatMap((sentence) => wrap(layout, sentence, "  - ")),
  ];
}

function threadBlock(layout: Layout, explained: ThreadExplanation): string[] {
  const { contextLeft, replay } = explained;
  const [replayed = "", ...captured] = replaySentences(replay);
  return paragraphs(
    threadHeading(layout, explained.thread),
    recordedLines(layout, explained),
    figureBlocks(layout, explained),
    unrecordedBlock(layout, explained),
    contextLeft
      ? [
          paint(layout, "bold", `Context left: ${contextLeft.percent}%`),
          ...contextLeftSentences(contextLeft).flatMap((text) => wrap(layout, text, "  ")),
        ]
      : [],
    replayed
      ? [paint(layout, "bold", "Usage replay"), ...[replayed, ...captured].flatMap((text) => wrap(layout, text, "  "))]
      : [],
  );
}

function otherThreadsTable(layout: Layout, threads: readonly ThreadExplanation[]): string[] {
  if (threads.length === 0) return [];
  const figure = (name: WayName) => ({
    title: name,
    align: "right" as const,
    cell: ({ figures }: ThreadExplanation) =>
      figures
        .filter((one) => one.name === name)
        .map(({ value }) => grouped(value))
        .join(),
  });
  const rows = table(
    layout,
    [
      { title: "Thread", cell: ({ thread }) => shortId(thread.id) },
      { title: "", least: 12, cell: ({ thread }) => relationLabel(thread) },
      { title: "recorded", align: "right", cell: ({ totals }) => grouped(totals.usage.total) },
      figure("final-total"),
      figure("sum-of-last"),
    ],
    threads,
  );
  return [...rows, ...wrap(layout, "Nothing is unexplained in these. --verbose gives their accounts.")];
}

function wayBlock(layout: Layout, way: Way, note = ""): string[] {
  const { figure, recorded } = way;
  const heading = titled(
    layout,
    `${figure.name} ${grouped(figure.value)}${note}:`,
    `${WAYS[figure.name]}, for ${wayScope(way)}`,
  );
  return agrees(figure) ? heading : [...heading, ...accountBlock(layout, figure, recorded)];
}

function expectationBlock(
  layout: Layout,
  { expected, matches, nearest }: Expectation,
  { threads }: Explanation,
): string[] {
  const text = safe(expected.text);
  if (matches.length === 0) {
    return paragraphs(
      titled(
        layout,
        `No way of counting gives ${text}.`,
        nearest.length > 0 ? "The nearest are:" : "No usage is recorded.",
      ),
      ...nearest.map((way) => wayBlock(layout, way, ` (${signed(way.figure.value - expected.value)})`)),
      ...threads.map((thread) => unrecordedBlock(layout, thread)),
      wrap(layout, OUTSIDE_ANY_FILE),
    );
  }
  const distinct = [...groupBy(matches, (way) => `${wayScope(way)} ${way.figure.value}`).values()];
  const shown = layout.verbose ? distinct : distinct.slice(0, MATCHES_SHOWN);
  const blocks = shown.map(([way, ...twins]) => [
    ...wayBlock(layout, way),
    ...(twins.length > 0 ? wrap(layout, `The same number: ${twins.map(({ figure }) => figure.name).join(", ")}.`) : []),
  ]);
  const more = distinct.length - shown.length;
  return paragraphs(
    titled(
      layout,
      `${text} is`,
      distinct.length > 1 ? "what these ways of counting give:" : "what this way of counting gives:",
    ),
    ...blocks,
    more > 0 ? [`${more} more; --verbose lists them.`] : [],
  );
}

export function explainReport(
  screen: Screen,
  explanation: Explanation,
  expectation: Expectation | null,
  verbose: boolean,
): string[] {
  const layout = { ...screen, verbose };
  const findings = diagnostics(screen, explanation.findings, verbose);
  const [first] = explanation.threads;
  if (expectation && first)
    return paragraphs(
      threadHeading(screen, first.thread),
      expectationBlock(layout, expectation, explanation),
      findings,
    );

  const inFull = (one: ThreadExplanation) =>
    one === first || verbose || !one.figures.every(isExplained) || one.replay.captured.length > 0;
  return paragraphs(
    ...explanation.threads.filter(inFull).map((one) => threadBlock(layout, one)),
    otherThreadsTable(
      layout,
      explanation.threads.filter((one) => !inFull(one)),
    ),
    findings,
    wrap(screen, OUTSIDE_ANY_FILE),
  );
}
