import { agrees } from "../../analysis/explain/account.ts";
import { BILL_CAUSES, WAYS, type WayName } from "../../analysis/explain/codes.ts";
import type { Expectation } from "../../analysis/explain/expect.ts";
import type {
  Explanation,
  ThreadExplanation,
  ThreadFigures,
  UnrecordedRequest,
} from "../../analysis/explain/explain.ts";
import type { PeriodExplanation } from "../../analysis/explain/period.ts";
import { inDollars } from "../../analysis/explain/ways/dollars.ts";
import { drawUp, type Way } from "../../analysis/explain/ways/way.ts";
import type { Finding } from "../../model/findings.ts";
import type { Source } from "../../model/source.ts";
import { modelsOf, requestsOf, type Totals } from "../../model/totals.ts";
import { NAME, VERSION } from "../../support/package.ts";
import { grouped, plural, shortId, signed } from "../../support/words.ts";
import { fold, othersNote } from "../kit/diagnostics.ts";
import { markdownRows, markdownText } from "../kit/markdown.ts";
import { requestsInWords } from "../kit/requests.ts";
import { paragraphs } from "../kit/text.ts";
import { firstPlace, rowsWords } from "./bill.ts";
import { type BillAnswer, billedWords, billHeadline, billRemarks, recordedWords, stepWords } from "./bill-words.ts";
import { type Layout, warningsIn } from "./blocks.ts";
import { withoutMatch } from "./expectation.ts";
import {
  accountLines,
  amountIn,
  ccusageSentence,
  linesWords,
  periodWords,
  unrecordedSentences,
  wayWords,
} from "./words.ts";

/**
 * For a public bug report: it holds ids, versions, models, numbers and lines, and no text, path or file name. The
 * explanation must be of a session that went through `forPosting`, since a file without a header has its name for an id.
 */

const LINES_LISTED = 5;
const MATCHES_SHOWN = 3;
const IN_A_REPORT: WayName[] = [
  "final-total",
  "sum-of-last",
  "tokens-used",
  "ccusage",
  "goal-tokens",
  "goal-own",
  "tree-total",
  "app-server-sum",
];

/** A file is called by its thread's id. One without a header has its name for an id, and is numbered instead. */
type Names = ReadonlyMap<string, string>;

function namesIn({ threads }: Explanation<ThreadFigures>): Names {
  let unnamed = 0;
  return new Map(
    threads.flatMap(({ counted: { id, files, source } }) => {
      const name = id.startsWith("unnamed-") || source.file.endsWith(id) ? `unnamed-${++unnamed}` : shortId(id);
      return files.map((file) => [file, name]);
    }),
  );
}

/** An account, whose last row is what it comes to. */
function accountTable(rows: readonly string[][], total: string[], unit = "Tokens"): string[] {
  const columns = [unit, "What", "Step", "Where"].map((title, index) => ({
    title,
    cell: (row: string[]) => row[index] ?? "",
    ...(index === 0 && { align: "right" as const }),
  }));
  return markdownRows(columns, rows, total);
}

/** Without `names`, the lines are those of the thread that the section is about. */
function where(sources: readonly Source[], names?: Names): string {
  const [first] = sources;
  if (!first) return "";
  const lines = linesWords(sources, LINES_LISTED);
  const name = names?.get(first.file);
  if (!name) return lines;
  return sources.every(({ file }) => file === first.file)
    ? `${lines} of ${name}`
    : `${lines}, such as line ${first.line} of ${name}`;
}

function account({ figure, recorded, scope }: Way, words: string, names?: Names): string[] {
  const value = amountIn(figure, figure.value);
  const title = `**${markdownText(value)}** is ${markdownText(words)} (\`${figure.name}\`)`;
  if (agrees(figure)) return [`${title}. It equals the recorded usage.`];
  const rows = accountLines(figure, recorded, scope).map(({ amount, code, text, sources }) => [
    amount,
    text,
    code,
    where(sources, names),
  ]);
  return [title, "", ...accountTable(rows, [`= ${value}`, "", figure.name], inDollars(figure) ? "Dollars" : "Tokens")];
}

const recordedSentence = (totals: Totals): string =>
  totals.recordedRequests > 0
    ? `Recorded: **${grouped(totals.usage.total)}** tokens in ${requestsInWords(totals)}.`
    : "No usage recorded.";

function unrecordedList(unrecorded: readonly UnrecordedRequest[]): string[] {
  const bullets = unrecordedSentences(unrecorded, LINES_LISTED).map((text) => `- ${text}`);
  return bullets.length > 0 ? ["Unrecorded requests (estimates enter no total):", "", ...bullets] : [];
}

function threadSection({ thread, counted, totals, figures, unrecorded }: ThreadExplanation): string[] {
  const version = thread.codexVersion && `Codex ${thread.codexVersion}`;
  const facts = [thread.relation, version, ...modelsOf(requestsOf(thread.turns))].filter(Boolean);
  const start = { scope: { kind: "threads", thread: counted, count: 1 }, recorded: totals.usage.total } as const;
  return paragraphs(
    [`### Thread ${markdownText(`${shortId(thread.id)} (${facts.join(", ")})`)}`],
    [recordedSentence(totals)],
    ...figures
      .filter(({ name }) => IN_A_REPORT.includes(name))
      .map((figure) => account({ ...start, figure }, WAYS[figure.name])),
    unrecordedList(unrecorded),
  );
}

function expectationSection(expectation: Expectation | null, names: Names): string[] {
  if (!expectation) return [];
  const { expected, matches, shortfall } = expectation;
  if (matches.length > 0) {
    const [ccusage] = matches.flatMap(({ figure }) => ccusageSentence(figure) ?? []);
    return paragraphs(
      [`### What gives ${markdownText(expected.text)}`],
      ...matches.slice(0, MATCHES_SHOWN).map((way) => account(way, wayWords(way), names)),
      ccusage ? [markdownText(ccusage)] : [],
    );
  }
  const { lead, near, closing } = withoutMatch(expectation);
  return paragraphs(
    [`**${markdownText(lead[0])}** ${markdownText(lead[1])}`.trimEnd()],
    unrecordedSentences(shortfall?.unrecorded ?? [], LINES_LISTED).map((text) => `- ${text}`),
    near.length > 0 ? ["The nearest:"] : [],
    ...near.map((way) => account(way, wayWords(way), names)),
    [markdownText(closing)],
  );
}

function report(findings: readonly Finding[], names: Names, verbose: boolean, sections: string[][]): string[] {
  const bullets = fold(findings, verbose).map((folded) => {
    const { code, message, source } = folded.first;
    const others = folded.others.length > 0 ? ` (${othersNote(folded)})` : "";
    const text = `line ${source.line} of ${names.get(source.file) ?? "another file"}: ${message}${others}`;
    return `- \`${code}\`, ${markdownText(text)}`;
  });
  return paragraphs(["## Codex token usage"], ...sections, bullets.length > 0 ? ["### Findings", "", ...bullets] : [], [
    `Made with ${NAME} ${VERSION}.`,
  ]);
}

export function explainMarkdown(
  explanation: Explanation,
  expectation: Expectation | null,
  { verbose, limit }: Pick<Layout, "verbose" | "limit">,
): string[] {
  const { threads, findings } = explanation;
  const names = namesIn(explanation);
  return report(findings, names, verbose, [
    expectationSection(expectation, names),
    ...threads.slice(0, limit).map(threadSection),
    threads.length > limit ? [`${plural(threads.length - limit, "more thread")}; \`--limit 0\` lists all.`] : [],
  ]);
}

export function periodMarkdown(explanation: PeriodExplanation, verbose: boolean): string[] {
  const { expectation, totals, ways, unrecorded } = explanation;
  const names = namesIn(explanation);
  return report(explanation.findings, names, verbose, [
    expectationSection(expectation, names),
    [`### ${markdownText(periodWords(explanation))}`],
    [recordedSentence(totals)],
    ...ways.map(drawUp).map((way) => account(way, wayWords(way), names)),
    unrecordedList(unrecorded),
  ]);
}

export function billMarkdown(answer: BillAnswer, findings: readonly Finding[], verbose: boolean): string[] {
  const { bill, recorded, usage, steps } = answer.account;
  const [title, rest] = billHeadline(answer);
  const rows = steps.map((step) => [
    signed(step.usage.total),
    stepWords(answer, step),
    BILL_CAUSES[step.cause].code,
    [rowsWords(answer, step, false), firstPlace(step)].filter(Boolean).join("; "),
  ]);
  const [first, last] = [
    [grouped(recorded.usage.total), recordedWords(answer), "recorded", ""],
    [`= ${grouped(usage.total)}`, billedWords(answer), "bill", ""],
  ];
  const names = new Map([
    ...steps.flatMap(({ ours }) => ours.map(({ source, thread }) => [source.file, shortId(thread.id)] as const)),
    ...bill.findings.map(({ source }) => [source.file, "the bill"] as const),
  ]);
  return report(warningsIn(findings, verbose), names, verbose, [
    [`**${title}** ${rest}`],
    steps.length > 0 ? accountTable([first, ...rows], last) : [],
    ...billRemarks(answer).map((remark) => [markdownText(remark)]),
  ]);
}
