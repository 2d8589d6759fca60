import { grouped } from "../../support/words.ts";
import { duration } from "../../views/kit/formats.ts";
import { element, link, swatch } from "../dom.ts";
import {
  byline,
  clock,
  facts,
  lineCommand,
  quote,
  section,
  stack,
  timeShares,
  timeText,
  usageFacts,
} from "../parts.ts";
import { data, fullTurnNumber, type PageTurn, requests, spans, stretchOf, turnHref, turns } from "../session.ts";
import { tableOfMisses, tableOfRequests } from "../tables.ts";
import { spanWaterfall } from "../waterfall.ts";
import { compactionCard, noticeCards } from "./events.ts";
import { type PageScreen, trailTo } from "./screen.ts";

/** More would push the waterfall far down. */
const REQUESTS_SHOWN = 12;

function timeSplit(turn: PageTurn): HTMLElement | null {
  const shares = timeShares(turn).filter(({ amount }) => amount > 0);
  const key = shares.map(({ name, colour, amount }) =>
    element("li", {}, [swatch(colour), name, element("b", {}, [duration(amount)])]),
  );
  return turn.ms
    ? element("div", { class: "split" }, [stack(shares, turn.ms), element("ul", { class: "legend" }, key)])
    : null;
}

function neighbour({ thread, number }: PageTurn, step: number): string | undefined {
  const other = turns().find((turn) => turn.thread === thread && turn.number === number + step);
  return other && turnHref(other);
}

export function turnScreen(turn: PageTurn): PageScreen {
  const { index, firstRequest, firstSpan, lastSpan, startedAt, contextLeft, failure } = turn;
  const own = requests().slice(firstRequest, firstRequest + turn.requests);
  const misses = data.misses.filter((miss) => miss.turn === index);
  const stretch = stretchOf(turn);
  const title = `Turn ${fullTurnNumber(turn)}`;
  const children = turns()
    .filter(({ parent }) => parent === index)
    .map((child) => link(turnHref(child), `Turn ${fullTurnNumber(child)}`));
  return {
    title,
    trail: trailTo(turn).slice(0, -1),
    previous: neighbour(turn, -1),
    next: neighbour(turn, 1),
    lead: [
      byline(clock(startedAt), turn.models, turn.notes, lineCommand(turn)),
      failure &&
        byline(element("b", { class: "failed" }, [`Failed: ${failure.why}.`]), failure.end && lineCommand(failure.end)),
      quote(turn.label),
      facts([
        ...(own.length > 0 ? usageFacts(turn) : []),
        ["Requests", grouped(turn.requests), contextLeft === null ? "" : `${contextLeft}% of the context left`],
        ["Time", timeText(turn.ms)],
      ]),
      timeSplit(turn),
      children.length > 0 ? element("p", { class: "chips" }, ["Not in these figures:", ...children]) : null,
    ],
    chart: stretch ? { chosen: stretch } : undefined,
    body: [
      ...data.compactions.filter((compaction) => compaction.turn === index).map(compactionCard),
      ...noticeCards(data.notices.filter((notice) => notice.turn === index)),
      misses.length > 0
        ? section("Cache misses", [tableOfMisses({ name: `Misses of ${title}`, rows: misses, most: REQUESTS_SHOWN })])
        : null,
      turn.steering ? section("Typed while it ran", [quote(turn.steering)]) : null,
      own.length > 0
        ? section("Requests", [tableOfRequests({ name: `Requests of ${title}`, rows: own, most: REQUESTS_SHOWN })])
        : null,
      section("What happened when", spanWaterfall(`Spans of ${title}`, spans().slice(firstSpan, lastSpan + 1))),
      turn.answer ? section("Answer", [quote(turn.answer)]) : null,
    ],
  };
}
