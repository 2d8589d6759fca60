import { agrees } from "../../analysis/explain/account.ts";
import type { PeriodExplanation } from "../../analysis/explain/period.ts";
import { type Candidate, drawUp } from "../../analysis/explain/ways/way.ts";
import { grouped, listed, plural } from "../../support/words.ts";
import { diagnostics } from "../kit/diagnostics.ts";
import { isUnknown, requestsInWords } from "../kit/requests.ts";
import { paint, paragraphs, safe, wrap } from "../kit/text.ts";
import { type Layout, nextSteps, showCommand, titled, unrecordedBlock, warningsIn, wayBlock } from "./blocks.ts";
import { expectationBlock, namedWay } from "./expectation.ts";
import { periodWords } from "./words.ts";

function recordedLines(layout: Layout, { totals, count }: PeriodExplanation): string[] {
  if (count === 0) return ["No request is recorded."];
  const amount = isUnknown(totals) ? "no usage" : `${grouped(totals.usage.total)} tokens`;
  return titled(layout, `Recorded: ${amount}`, `in ${requestsInWords(totals)} of ${plural(count, "thread")}.`);
}

/** What people compare a period with: ccusage, and the same days in another time zone. */
const isCommon = ({ name, scope }: Candidate): boolean =>
  name === "ccusage" || (scope.kind === "period" && scope.timeZone !== null);

function usualFigures(layout: Layout, { ways: all, unrecorded }: PeriodExplanation): string[] {
  const ways = all.filter((way) => layout.verbose || isCommon(way)).map(drawUp);
  const same = ways.filter(({ figure }) => agrees(figure)).map(namedWay);
  const others = ways.filter(({ figure }) => !agrees(figure));
  return paragraphs(
    same.length > 0 ? wrap(layout, `That is also ${listed(same)}.`) : [],
    ...others.map((way) => wayBlock(layout, way, namedWay(way))),
    unrecordedBlock(layout, unrecorded, true),
    nextSteps(layout),
    showCommand(others.map(({ figure }) => figure)),
  );
}

/** `selector` is the folders and flags that chose the period, as the user would type them again. */
export function periodReport(layout: Layout, explanation: PeriodExplanation, selector: string): string[] {
  const { count, expectation, findings } = explanation;
  const heading = paint(layout, "bold", safe(periodWords(explanation)));
  return paragraphs(
    [heading, ...recordedLines(layout, explanation)],
    expectation ? expectationBlock(layout, expectation) : count > 0 ? usualFigures(layout, explanation) : [],
    diagnostics(layout, warningsIn(findings, layout.verbose), layout.verbose),
    count > 0 ? ["To see which sessions used the most:", `  inspect sessions ${safe(selector)}`] : [],
  );
}
