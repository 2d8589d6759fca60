import type { Expectation } from "../../analysis/explain/expect.ts";
import type { UnrecordedRequest } from "../../analysis/explain/explain.ts";
import type { Way } from "../../analysis/explain/ways/way.ts";
import { groupBy } from "../../support/collections.ts";
import { signed } from "../../support/words.ts";
import { paragraphs, safe, wrap } from "../kit/text.ts";
import { type Layout, showCommand, titled, unrecordedBlock, wayBlock } from "./blocks.ts";
import { ccusageSentence, OUTSIDE_ANY_FILE, scopeWords, WAYS, wayWords } from "./words.ts";

const MATCHES_SHOWN = 3;

export const describe = (way: Way): string => `${wayWords(way)} (${way.figure.name})`;

/** Several ways of counting often give the same number for the same threads. The first gets the account. */
function matchBlock(layout: Layout, [way, ...twins]: [Way, ...Way[]]): string[] {
  const others = twins.map(({ figure }) => `${WAYS[figure.name]} (${figure.name})`);
  const ccusage = [way, ...twins].flatMap(({ figure }) => ccusageSentence(figure) ?? []);
  return paragraphs(
    wayBlock(layout, way, describe(way)),
    others.length > 0 ? ["It is also:", ...others.flatMap((other) => wrap(layout, other, "  - "))] : [],
    ccusage.flatMap((sentence) => wrap(layout, sentence)),
  );
}

function noMatch(layout: Layout, { expected, nearest }: Expectation, unrecorded: readonly UnrecordedRequest[]) {
  const title = `No way of counting gives ${safe(expected.text)}.`;
  return paragraphs(
    titled(layout, title, nearest.length > 0 ? "The nearest are:" : "No usage is recorded."),
    ...nearest.map((way) => wayBlock(layout, way, describe(way), ` (${signed(way.figure.value - expected.value)})`)),
    unrecordedBlock(layout, unrecorded, true),
    wrap(layout, OUTSIDE_ANY_FILE),
  );
}

/** The answer to `--expect`. */
export function expectationBlock(
  layout: Layout,
  expectation: Expectation,
  unrecorded: readonly UnrecordedRequest[],
): string[] {
  const { expected, matches } = expectation;
  if (matches.length === 0) return noMatch(layout, expectation, unrecorded);
  const distinct = [...groupBy(matches, ({ scope, figure }) => `${scopeWords(scope)} ${figure.value}`).values()];
  const shown = layout.verbose ? distinct : distinct.slice(0, MATCHES_SHOWN);
  const more = distinct.length - shown.length;
  const isAmbiguous = new Set(matches.map(({ figure }) => figure.value)).size > 1;
  const lead = distinct.length > 1 ? "these ways of counting give" : "this way of counting gives";
  return paragraphs(
    titled(layout, safe(expected.text), `is what ${lead}${isAmbiguous ? "; more digits would tell them apart" : ""}:`),
    ...shown.map((group) => matchBlock(layout, group)),
    more > 0 ? [`${more} more; --verbose lists them.`] : [],
    showCommand(shown.map(([way]) => way.figure)),
  );
}
