import {
  FINDING_KINDS,
  type Finding,
  type FindingCode,
  isDamage,
  isWarning,
  type Severity,
} from "../../model/findings.ts";
import { groupBy } from "../../support/collections.ts";
import { grouped, plural } from "../../support/words.ts";
import { lineList, paint, paragraphs, place, type Screen, type Style, wrap } from "./text.ts";

const STYLES: Record<Severity, Style> = { warning: "yellow", note: "cyan" };

const LINES_LISTED = 6;

export interface Folded {
  first: Finding;
  others: Finding[];
}

/** The worst first, and all of one kind together. */
export function fold(findings: readonly Finding[], verbose: boolean): Folded[] {
  const kinds = [...groupBy(findings, (finding) => finding.code).values()];
  const gravity = (finding: Finding) => Number(isDamage(finding)) + Number(isWarning(finding));
  kinds.sort(([a], [b]) => gravity(b) - gravity(a));
  return verbose
    ? kinds.flat().map((first) => ({ first, others: [] }))
    : kinds.map(([first, ...others]) => ({ first, others }));
}

export function othersNote({ first, others }: Folded): string {
  const sources = others.map(({ source }) => source);
  const files = new Set([first.source.file, ...sources.map(({ file }) => file)]).size;
  return `${grouped(others.length)} more like it, ${files > 1 ? `in ${plural(files, "file")}` : `at ${lineList(sources, LINES_LISTED)}`}`;
}

/** The end of the id in a name that Codex gave. A reverted thread's second file has two ids, and is named in full. */
const ID_IN_NAME = /rollout-[^_\\/]*([0-9a-f]{8})\.jsonl(?:\.zst|\.gz)?$/;

/** A missing child is common in real homes, and is no fault of the file that names it, so one line says it. */
function missingChildren(screen: Screen, { first: { code, source }, others }: Folded): string[] {
  const id = ID_IN_NAME.exec(source.file)?.[1];
  const where = id ? `${id}:${source.line}` : place(source);
  const label = paint(screen, STYLES.warning, `warning[${code}]`);
  return others.length === 0
    ? [`${label}: a child's rollout is missing (${where})`]
    : [`${label}: ${grouped(others.length + 1)} rollouts are missing (first at ${where})`];
}

function diagnostic(screen: Screen, folded: Folded): string[] {
  const { code, message, source } = folded.first;
  const { severity, help } = FINDING_KINDS[code];
  const label = `${severity}[${code}]`;
  const [head = "", ...rest] = wrap({ ...screen, width: screen.width - 2 }, `${label}: ${message}`);
  return [
    paint(screen, STYLES[severity], label) + head.slice(label.length),
    ...rest.map((line) => `  ${line}`),
    `  --> ${place(source)}`,
    ...(folded.others.length > 0
      ? wrap(
          screen,
          `${othersNote(folded)}${folded.others.length > LINES_LISTED ? "; explain --verbose lists all" : ""}`,
          "  note: ",
        )
      : []),
    ...wrap(screen, help, "  help: "),
  ];
}

export function diagnostics(screen: Screen, findings: readonly Finding[], verbose = false): string[] {
  const isBrief = ({ first }: Folded) => !verbose && first.code === "child-not-found";
  return paragraphs(
    ...fold(findings, verbose).map((folded) => (isBrief(folded) ? missingChildren : diagnostic)(screen, folded)),
  );
}

/** The findings after which usage may be in no total. */
const MAY_LOSE_USAGE: readonly FindingCode[] = [
  "missing-file",
  "unreadable-file",
  "cut-archive",
  "torn-line",
  "oversized-line",
  "nul-bytes",
  "invalid-usage",
  "counter-gap",
  "removed-usage",
  "unknown-usage",
];

/** What a reader of the totals must know, if the warnings do not reach them. Null if nothing is missing. */
export function shortfall(findings: readonly Finding[]): string | null {
  const children = findings.filter(({ code }) => code === "child-not-found").length;
  const codes = MAY_LOSE_USAGE.filter((kind) => findings.some(({ code }) => code === kind));
  const whose = children === 1 ? "whose rollout is" : "whose rollouts are";
  const sentences = [
    children > 0 && `The totals leave out ${plural(children, "child thread")} ${whose} missing.`,
    codes.length > 0 && `The totals may be short, since some input could not be counted (${codes.join(", ")}).`,
  ];
  return sentences.filter(Boolean).join(" ") || null;
}
