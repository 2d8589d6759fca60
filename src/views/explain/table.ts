import { agrees, type Figure, isExplained } from "../../analysis/explain/account.ts";
import { WAYS, type WayName } from "../../analysis/explain/codes.ts";
import type { Expectation } from "../../analysis/explain/expect.ts";
import type { Explanation, ThreadExplanation } from "../../analysis/explain/explain.ts";
import { type Finding, type FindingCode, isWarning } from "../../model/findings.ts";
import { addTotals, NO_TOTALS } from "../../model/totals.ts";
import { groupBy } from "../../support/collections.ts";
import { grouped, listed, plural, shortId } from "../../support/words.ts";
import { tokensCell } from "../kit/columns.ts";
import { diagnostics } from "../kit/diagnostics.ts";
import { relationLabel, threadHeading } from "../kit/heading.ts";
import { noticeSummary } from "../kit/notices.ts";
import { requestsInWords } from "../kit/requests.ts";
import { table } from "../kit/table.ts";
import { paint, paragraphs, wrap } from "../kit/text.ts";
import { type Layout, nextSteps, showCommand, titled, unrecordedBlock, warningsIn, wayBlock } from "./blocks.ts";
import { contextLeftSentences, replaySentences } from "./client.ts";
import { expectationBlock } from "./expectation.ts";

/** The figures that stand on a screen that users see. The others wait for `--verbose`, or for `--expect` to find them. */
const SEEN: WayName[] = ["final-total", "tokens-used", "ccusage", "goal-tokens", "goal-own", "app-server-sum"];

/** A thread after the first gets its accounts if something in them is unexplained, up to this many threads. */
const MOST_IN_FULL = 2;

const describeAll = (figures: readonly Figure[]): string =>
  listed(figures.map(({ name }) => `${WAYS[name]} (${name})`));

function shownFigures(layout: Layout, { figures }: ThreadExplanation): Figure[] {
  const seen = figures.filter(({ name }) => layout.verbose || SEEN.includes(name));
  return seen.every(isExplained) ? figures.filter((figure) => seen.includes(figure) || !isExplained(figure)) : seen;
}

function figureBlocks(layout: Layout, explained: ThreadExplanation): string[] {
  const start = {
    scope: { kind: "threads", thread: explained.counted, count: 1 },
    recorded: explained.totals.usage.total,
  } as const;
  const figures = shownFigures(layout, explained);
  const same = figures.filter(agrees);
  const alike = groupBy(
    figures.filter((figure) => !agrees(figure)),
    ({ value, steps }) => `${value} ${steps.map(({ code, tokens }) => code + tokens)}`,
  );
  return paragraphs(
    same.length > 0 ? wrap(layout, `That is also ${describeAll(same)}.`) : [],
    ...[...alike.values()].map((twins) => wayBlock(layout, { ...start, figure: twins[0] }, describeAll(twins))),
  );
}

function recordedLines(layout: Layout, { totals, figures }: ThreadExplanation): string[] {
  if (totals.recordedRequests === 0) return [paint(layout, "bold", "No usage recorded.")];
  const tree = figures.find(({ name }) => name === "tree-total");
  const withChildren =
    tree && !layout.verbose ? `, and ${grouped(tree.value)} with its subagents, reviews and guardians` : "";
  const requests = `in ${requestsInWords(totals)} of the thread's own${withChildren}.`;
  return titled(layout, `Recorded: ${grouped(totals.usage.total)} tokens`, requests);
}

function threadBlock(layout: Layout, explained: ThreadExplanation): string[] {
  const { contextLeft, replay } = explained;
  const section = (title: string, sentences: readonly string[]) =>
    sentences.length > 0
      ? [paint(layout, "bold", title), ...sentences.flatMap((text) => wrap(layout, text, "  "))]
      : [];
  return paragraphs(
    [...threadHeading(layout, explained.thread), ...recordedLines(layout, explained)],
    figureBlocks(layout, explained),
    unrecordedBlock(layout, explained.unrecorded),
    contextLeft && layout.verbose
      ? section(`Context left: ${contextLeft.percent}%`, contextLeftSentences(contextLeft))
      : [],
    section("Usage replay", replaySentences(layout.verbose ? replay : { ...replay, next: null })),
  );
}

/** Those with something unexplained first, then the largest. */
function otherThreadsTable(layout: Layout, threads: readonly ThreadExplanation[]): string[] {
  const isSound = ({ figures }: ThreadExplanation) => figures.every(isExplained);
  const figure = (title: string, name: WayName, rank?: number) => ({
    title,
    align: "right" as const,
    rank,
    cell: ({ figures }: ThreadExplanation) =>
      figures.flatMap((one) => (one.name === name ? grouped(one.value) : [])).join(),
  });
  const shown = threads
    .toSorted((a, b) => Number(isSound(a)) - Number(isSound(b)) || b.totals.usage.total - a.totals.usage.total)
    .slice(0, layout.limit);
  const rows = table(
    layout,
    [
      { title: "Thread", cell: ({ thread }) => shortId(thread.id) },
      { title: "", least: 12, cell: ({ thread }) => relationLabel(thread) },
      { title: "Recorded", align: "right", cell: ({ totals }) => tokensCell(totals, ({ total }) => total) },
      figure("Final total", "final-total"),
      figure("ccusage", "ccusage", 1),
      { title: "", cell: (one) => (isSound(one) ? "" : "unexplained") },
    ],
    shown,
  );
  const more = threads.length - shown.length;
  return [...rows, ...(more > 0 ? [`${plural(more, "more thread")}; --limit 0 lists all.`] : [])];
}

/** The list of unrecorded requests says all that these notes do. */
const SAID_AS_UNRECORDED: FindingCode[] = ["unrecorded-compaction", "cut-short-request", "unrecorded-request"];

/** A note is left out where a step with its code has said the same, and so are the notes of the threads in the table. */
function findingsToShow(layout: Layout, all: readonly Finding[], inFull: readonly ThreadExplanation[]): Finding[] {
  const steps = inFull.flatMap((one) =>
    shownFigures(layout, one).flatMap(({ steps }) => steps.map(({ code }) => code)),
  );
  const said = new Set<string>([...SAID_AS_UNRECORDED, ...steps]);
  const own = new Set(inFull.flatMap(({ thread }) => thread.findings));
  return all.filter((one) => layout.verbose || isWarning(one) || (own.has(one) && !said.has(one.code)));
}

function totalLines(layout: Layout, threads: readonly ThreadExplanation[]): string[] {
  const totals = threads.map((one) => one.totals).reduce(addTotals, NO_TOTALS);
  const requests = `in ${requestsInWords(totals)} of ${plural(threads.length, "thread")}.`;
  return titled(layout, `Recorded: ${grouped(totals.usage.total)} tokens`, requests);
}

export function explainReport(layout: Layout, explanation: Explanation, expectation: Expectation | null): string[] {
  const { threads, findings } = explanation;
  const [first, ...others] = threads;
  const { verbose } = layout;
  if (!first) return diagnostics(layout, findings, verbose);
  const isOneFamily = others.every(({ thread }) => thread.relation !== "root" && thread.relation !== "fork");
  if (expectation) {
    const needsTotal = expectation.matches.length === 0 && !expectation.shortfall;
    return paragraphs(
      [...(isOneFamily ? threadHeading(layout, first.thread) : []), ...(needsTotal ? totalLines(layout, threads) : [])],
      expectationBlock(layout, expectation),
      diagnostics(layout, warningsIn(findings, verbose), verbose),
    );
  }

  const wanted = others.filter((one) => verbose || !one.figures.every(isExplained) || one.replay.captured.length > 0);
  const inFull = new Set([first, ...wanted.slice(0, verbose ? layout.limit : MOST_IN_FULL)]);
  return paragraphs(
    isOneFamily ? [] : totalLines(layout, threads),
    ...[...inFull].map((one) => threadBlock(layout, one)),
    otherThreadsTable(
      layout,
      others.filter((one) => !inFull.has(one)),
    ),
    diagnostics(layout, findingsToShow(layout, findings, [...inFull]), verbose),
    wrap(layout, noticeSummary(threads.flatMap(({ thread }) => thread.turns))),
    nextSteps(layout),
    showCommand([...inFull].flatMap((one) => shownFigures(layout, one))),
  );
}
