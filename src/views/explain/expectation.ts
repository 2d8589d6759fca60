// The answer to `--expect`.

import { WAYS } from "../../analysis/explain/codes.ts";
import { type Expectation, isNearTo, type Shortfall } from "../../analysis/explain/expect.ts";
import type { Way } from "../../analysis/explain/ways/way.ts";
import { groupBy } from "../../support/collections.ts";
import { grouped, listed, plural } from "../../support/words.ts";
import { percent } from "../kit/formats.ts";
import { paragraphs, safe, wrap } from "../kit/text.ts";
import { type Layout, showCommand, titled, unrecordedList, wayBlock } from "./blocks.ts";
import { amountIn, aroundWords, ccusageSentence, OUTSIDE_ANY_FILE, scopeWords, wayWords } from "./words.ts";

const MATCHES_SHOWN = 3;

export const namedWay = (way: Way): string => `${wayWords(way)} (${way.figure.name})`;

/** Several ways of counting often give the same number for the same threads. The first gets the account. */
function matchBlock(layout: Layout, [way, ...twins]: [Way, ...Way[]]): string[] {
  const others = twins.map(({ figure }) => `${WAYS[figure.name]} (${figure.name})`);
  const [ccusage] = [way, ...twins].flatMap(({ figure }) => ccusageSentence(figure) ?? []);
  return paragraphs(
    wayBlock(layout, way, namedWay(way)),
    others.length > 0 ? wrap(layout, `It is also ${listed(others)}.`) : [],
    ccusage ? wrap(layout, ccusage) : [],
  );
}

function shortfallSentence({ unrecorded, estimatedInput, gap }: Shortfall): string {
  const requests = `${plural(unrecorded.length, "request")} left no usage`;
  if (estimatedInput === 0) return `${requests}, with no estimate:`;
  const share = estimatedInput > gap ? "more than all" : percent(estimatedInput, gap);
  return `${requests}, and ${unrecorded.length > 1 ? "their" : "its"} estimated input is ${share} of that gap:`;
}

/** What is said of a number that no way of counting gives, in the terminal and in Markdown alike. */
export function withoutMatch({ expected, nearest, shortfall, around }: Expectation) {
  const text = safe(expected.text);
  const above =
    shortfall &&
    `${grouped(shortfall.gap)} more than the ${grouped(shortfall.recorded)} recorded. ${shortfallSentence(shortfall)}`;
  const tried = around.map((one) => `${aroundWords(one)} (${grouped(one.recorded)} tokens)`);
  const nor = tried.length > 0 ? `It was also tried against ${listed(tried)}.` : "";
  const isCovered = shortfall?.isCovered ?? false;
  const near = isCovered ? [] : nearest.filter((way) => isNearTo(expected, way));
  const lead: [string, string] = isCovered
    ? [text, `is ${above}`]
    : [`No way of counting gives ${text}.`, [nor, above && `It is ${above}`].filter(Boolean).join(" ")];
  const cost = nearest.find(({ figure }) => figure.name === "cost") ?? nearest[0];
  const recorded =
    cost && near.length === 0 ? `The recorded requests cost ${amountIn(cost.figure, cost.recorded)} here. ` : "";
  const closing = expected.price
    ? `${recorded}Another tool has its own price list, and a model without a price here adds nothing. --prices FILE gives your own rates.`
    : `${isCovered ? "An estimate is the context just before the request, without its output." : OUTSIDE_ANY_FILE} If the number is from a bill, --bill FILE accounts for it row by row.`;
  return { lead, near, closing };
}

function noMatch(layout: Layout, expectation: Expectation): string[] {
  const { expected, shortfall } = expectation;
  const { lead, near, closing } = withoutMatch(expectation);
  const off = ({ figure }: Way) => ` (${amountIn(figure, figure.value - expected.value, true)})`;
  return paragraphs(
    [...titled(layout, ...lead), ...unrecordedList(layout, shortfall?.unrecorded ?? [], true)],
    near.length > 0 ? [near.length > 1 ? "The nearest are:" : "The nearest is:"] : [],
    ...near.map((way) => wayBlock(layout, way, namedWay(way), off(way))),
    wrap(layout, closing),
  );
}

export function expectationBlock(layout: Layout, expectation: Expectation): string[] {
  const { expected, matches } = expectation;
  if (matches.length === 0) return noMatch(layout, expectation);
  const distinct = [...groupBy(matches, ({ scope, figure }) => `${scopeWords(scope)} ${figure.value}`).values()];
  const shown = layout.verbose ? distinct : distinct.slice(0, MATCHES_SHOWN);
  const more = distinct.length - shown.length;
  const isAmbiguous = new Set(matches.map(({ figure }) => amountIn(figure, figure.value))).size > 1;
  const several = `Several numbers round to ${safe(expected.text)}; more digits would tell them apart.`;
  return paragraphs(
    isAmbiguous ? wrap(layout, several) : [],
    ...shown.map((group) => matchBlock(layout, group)),
    more > 0 ? [`${more} more; --verbose lists them.`] : [],
    showCommand(shown.map(([way]) => way.figure)),
  );
}
