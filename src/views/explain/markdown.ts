import type { Expectation, WayName } from "../../analysis/explain/expect.ts";
import type { Explanation, ThreadExplanation } from "../../analysis/explain/explain.ts";
import type { Figure } from "../../analysis/explain/figures.ts";
import { modelsOf, requestsOf } from "../../model/totals.ts";
import { NAME, VERSION } from "../../support/package.ts";
import { grouped, plural, shortId } from "../../support/words.ts";
import { fold, othersNote } from "../kit/diagnostics.ts";
import { markdownText, toMarkdown } from "../kit/sheet-formats.ts";
import { lineList, paragraphs } from "../kit/text.ts";
import { accountLines, agrees, OUTSIDE_ANY_FILE, unrecordedSentences, WAYS, wayScope } from "./words.ts";

/** For a public bug report: it holds ids, versions, models, numbers and lines, and no text, path or file name. */

const LINES_LISTED = 5;
const IN_A_REPORT: WayName[] = ["final-total", "sum-of-last", "tokens-used", "tree-total", "app-server-sum"];

function account(figure: Figure<WayName>, recorded: number, scope = ""): string[] {
  const title = `**\`${figure.name}\` ${grouped(figure.value)}**: ${markdownText(WAYS[figure.name] + scope)}`;
  if (agrees(figure)) return [`${title}. It equals the recorded usage.`];
  const rows = accountLines(figure, recorded).map(({ amount, code, text, sources }) => [
    amount,
    code,
    text,
    sources.length > 0 ? lineList(sources, LINES_LISTED) : "",
  ]);
  return [
    title,
    "",
    ...toMarkdown({
      columns: ["Tokens", "Step", "What", "Where"],
      rows: [...rows, [`= ${grouped(figure.value)}`, figure.name, "", ""]],
    }),
  ];
}

function threadSection({ thread, totals, figures, unrecorded }: ThreadExplanation): string[] {
  const facts = [
    thread.relation,
    thread.codexVersion && `Codex ${thread.codexVersion}`,
    ...modelsOf(requestsOf(thread.turns)),
  ];
  const recorded =
    totals.recordedRequests > 0
      ? `Recorded: **${grouped(totals.usage.total)}** tokens in ${plural(totals.recordedRequests, "request")}.`
      : "No usage recorded.";
  return paragraphs(
    [`### Thread ${markdownText(`${shortId(thread.id)} (${facts.filter(Boolean).join(", ")})`)}`],
    [recorded],
    ...figures.filter(({ name }) => IN_A_REPORT.includes(name)).map((figure) => account(figure, totals.usage.total)),
    unrecorded.length > 0
      ? [
          "Unrecorded requests (estimates enter no total):",
          "",
          ...unrecordedSentences(unrecorded, LINES_LISTED).map((text) => `- ${text}`),
        ]
      : [],
  );
}

function expectationSection({ expected, matches, nearest }: Expectation): string[] {
  const heading = `### ${matches.length > 0 ? "What gives" : "No way of counting gives"} ${markdownText(expected.text)}`;
  const ways = [...matches.slice(0, 3), ...nearest].map((way) =>
    account(way.figure, way.recorded, `, for ${wayScope(way)}`),
  );
  return paragraphs(
    [heading],
    nearest.length > 0 ? ["The nearest:"] : [],
    ...ways,
    matches.length > 0 ? [] : [OUTSIDE_ANY_FILE],
  );
}

export function explainMarkdown(
  { threads, findings }: Explanation,
  expectation: Expectation | null,
  verbose: boolean,
): string[] {
  const threadOf = (file: string) => threads.find(({ thread }) => thread.files.includes(file))?.thread.id;
  const bullets = fold(findings, verbose).map((folded) => {
    const { code, message, source } = folded.first;
    const id = threadOf(source.file);
    const others = folded.others.length > 0 ? ` (${othersNote(folded)})` : "";
    return `- \`${code}\`, ${markdownText(`line ${source.line} of ${id ? shortId(id) : "another file"}: ${message}${others}`)}`;
  });
  return paragraphs(
    ["## Codex token usage"],
    expectation ? expectationSection(expectation) : [],
    ...threads.map(threadSection),
    bullets.length > 0 ? ["### Findings", "", ...bullets] : [],
    [`Made with ${NAME} ${VERSION}.`],
  );
}
