import { agrees, type Figure, isExplained } from "../../analysis/explain/account.ts";
import type { WayName } from "../../analysis/explain/codes.ts";
import type { Expectation } from "../../analysis/explain/expect.ts";
import type { Explanation, ThreadExplanation } from "../../analysis/explain/explain.ts";
import { groupBy } from "../../support/collections.ts";
import { grouped, listed, shortId } from "../../support/words.ts";
import { tokensCell } from "../kit/columns.ts";
import { diagnostics } from "../kit/diagnostics.ts";
import { relationLabel, threadHeading } from "../kit/heading.ts";
import { requestsInWords } from "../kit/requests.ts";
import { table } from "../kit/table.ts";
import { paint, paragraphs, wrap } from "../kit/text.ts";
import { type Layout, showCommand, titled, unrecordedBlock, wayBlock } from "./blocks.ts";
import { contextLeftSentences, replaySentences } from "./client.ts";
import { expectationBlock } from "./expectation.ts";
import { OUTSIDE_ANY_FILE, WAYS } from "./words.ts";

/** Their account is a single obvious step, so they take one line unless more is asked for. */
const BRIEF: WayName[] = ["cached-on-top", "reasoning-on-top", "both-on-top", "context-size"];

const describeAll = (figures: readonly Figure[]): string =>
  listed(figures.map(({ name }) => `${WAYS[name]} (${name})`));

function figureBlocks(layout: Layout, { thread, figures, totals }: ThreadExplanation): string[] {
  const start = { scope: { kind: "threads", thread, count: 1 }, recorded: totals.usage.total } as const;
  const same = figures.filter((figure) => agrees(figure) && !BRIEF.includes(figure.name));
  const brief = figures.filter((figure) => BRIEF.includes(figure.name) && isExplained(figure) && !layout.verbose);
  const full = figures.filter((figure) => !agrees(figure) && !brief.includes(figure));
  const alike = groupBy(full, ({ value, steps }) => `${value} ${steps.map(({ code, tokens }) => code + tokens)}`);
  return paragraphs(
    same.length > 0 ? wrap(layout, `That is also ${describeAll(same)}.`) : [],
    ...[...alike.values()].map((twins) => wayBlock(layout, { ...start, figure: twins[0] }, describeAll(twins))),
    table(
      layout,
      [
        { title: "", align: "right", cell: ({ value }) => grouped(value) },
        { title: "", least: 20, cell: (figure) => describeAll([figure]) },
      ],
      brief,
    ),
  );
}

function recordedLines(layout: Layout, { totals }: ThreadExplanation): string[] {
  if (totals.recordedRequests === 0) return [paint(layout, "bold", "No usage recorded.")];
  const requests = `in ${requestsInWords(totals)} of the thread's own.`;
  return titled(layout, `Recorded: ${grouped(totals.usage.total)} tokens`, requests);
}

function threadBlock(layout: Layout, explained: ThreadExplanation): string[] {
  const { contextLeft, replay } = explained;
  const section = (title: string, sentences: readonly string[]) =>
    sentences.length > 0
      ? [paint(layout, "bold", title), ...sentences.flatMap((text) => wrap(layout, text, "  "))]
      : [];
  return paragraphs(
    threadHeading(layout, explained.thread),
    recordedLines(layout, explained),
    figureBlocks(layout, explained),
    unrecordedBlock(layout, explained.unrecorded),
    contextLeft ? section(`Context left: ${contextLeft.percent}%`, contextLeftSentences(contextLeft)) : [],
    section("Usage replay", replaySentences(replay)),
  );
}

function otherThreadsTable(layout: Layout, threads: readonly ThreadExplanation[]): string[] {
  if (threads.length === 0) return [];
  const figure = (title: string, name: WayName, rank?: number) => ({
    title,
    align: "right" as const,
    rank,
    cell: ({ figures }: ThreadExplanation) =>
      figures.flatMap((one) => (one.name === name ? grouped(one.value) : [])).join(),
  });
  const rows = table(
    layout,
    [
      { title: "Thread", cell: ({ thread }) => shortId(thread.id) },
      { title: "", least: 12, cell: ({ thread }) => relationLabel(thread) },
      { title: "Recorded", align: "right", cell: ({ totals }) => tokensCell(totals, ({ total }) => total) },
      figure("Final total", "final-total"),
      figure("Sum of last", "sum-of-last", 1),
      figure("ccusage", "ccusage", 2),
    ],
    threads,
  );
  return [...rows, ...wrap(layout, "Nothing is unexplained in these. --verbose gives their accounts.")];
}

export function explainReport(layout: Layout, explanation: Explanation, expectation: Expectation | null): string[] {
  const { threads } = explanation;
  const findings = diagnostics(layout, explanation.findings, layout.verbose);
  const [first] = threads;
  if (expectation && first) {
    const unrecorded = threads.flatMap((thread) => thread.unrecorded);
    return paragraphs(threadHeading(layout, first.thread), expectationBlock(layout, expectation, unrecorded), findings);
  }

  const isInFull = (one: ThreadExplanation) =>
    one === first || layout.verbose || !one.figures.every(isExplained) || one.replay.captured.length > 0;
  const inFull = threads.filter(isInFull);
  return paragraphs(
    ...inFull.map((one) => threadBlock(layout, one)),
    otherThreadsTable(
      layout,
      threads.filter((one) => !isInFull(one)),
    ),
    findings,
    wrap(layout, OUTSIDE_ANY_FILE),
    showCommand(inFull.flatMap(({ figures }) => figures)),
  );
}
