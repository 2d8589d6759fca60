import { agrees } from "../../analysis/explain/account.ts";
import type { PeriodExplanation } from "../../analysis/explain/period.ts";
import { severityOf } from "../../model/findings.ts";
import { grouped, listed, plural } from "../../support/words.ts";
import { diagnostics } from "../kit/diagnostics.ts";
import { isUnknown, requestsInWords } from "../kit/requests.ts";
import { paint, paragraphs, safe, wrap } from "../kit/text.ts";
import { type Layout, showCommand, titled, unrecordedBlock, wayBlock } from "./blocks.ts";
import { describe, expectationBlock } from "./expectation.ts";
import { OUTSIDE_ANY_FILE, periodWords } from "./words.ts";

function recordedLines(layout: Layout, { totals, count }: PeriodExplanation): string[] {
  if (count === 0) return ["No request is recorded."];
  const amount = isUnknown(totals) ? "no usage" : `${grouped(totals.usage.total)} tokens`;
  return titled(layout, `Recorded: ${amount}`, `in ${requestsInWords(totals)} of ${plural(count, "thread")}.`);
}

function usualFigures(layout: Layout, { ways, unrecorded }: PeriodExplanation): string[] {
  const same = ways.filter(({ figure }) => agrees(figure)).map(describe);
  const others = ways.filter(({ figure }) => !agrees(figure));
  return paragraphs(
    same.length > 0 ? wrap(layout, `That is also ${listed(same)}.`) : [],
    ...others.map((way) => wayBlock(layout, way, describe(way))),
    unrecordedBlock(layout, unrecorded, true),
    wrap(layout, OUTSIDE_ANY_FILE),
    showCommand(others.map(({ figure }) => figure)),
  );
}

/** `selector` is the folders and flags that chose the period, as the user would type them again. */
export function periodReport(layout: Layout, explanation: PeriodExplanation, selector: string): string[] {
  const { count, expectation, unrecorded, findings } = explanation;
  const heading = paint(layout, "bold", safe(periodWords(explanation)));
  // Over many sessions there are notes of every kind, and the steps have named those that matter.
  const warnings = findings.filter((finding) => layout.verbose || severityOf(finding) !== "note");
  return paragraphs(
    [heading, ...recordedLines(layout, explanation)],
    expectation
      ? expectationBlock(layout, expectation, unrecorded)
      : count > 0
        ? usualFigures(layout, explanation)
        : [],
    diagnostics(layout, warnings, layout.verbose),
    count > 0 ? ["To see which sessions used the most:", `  inspect sessions ${safe(selector)}`] : [],
  );
}
