import { FINDING_KINDS, type Finding, isDamage, type Severity, severityOf } from "../../model/findings.ts";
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
  const gravity = (finding: Finding) => Number(isDamage(finding)) + Number(severityOf(finding) === "warning");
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
  return paragraphs(...fold(findings, verbose).map((folded) => diagnostic(screen, folded)));
}
