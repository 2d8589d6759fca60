import type { ChartView } from "../chart/chart.ts";
import type { Child } from "../dom.ts";
import { at, fullTurnNumber, type PageTurn, requestHref, requests, turnHref, turnOf, turns } from "../session.ts";
import type { Placed } from "../tables.ts";

export interface PageLink {
  name: string;
  href: string;
}

/** What one address shows. */
export interface PageScreen {
  title: string;
  /** The way to it from a tab, which is the first step. */
  trail: PageLink[];
  previous?: string;
  next?: string;
  /** Above the chart. */
  lead: Child[];
  /** Left out, there is no chart. */
  chart?: ChartView;
  body: Child[];
}

/** From the list of turns, through the turns that this one stands under, down to this one. */
export function trailTo(turn: PageTurn): PageLink[] {
  const above = turn.parent === null ? [{ name: "Turns", href: "#turns" }] : trailTo(at(turns(), turn.parent));
  return [...above, { name: `Turn ${fullTurnNumber(turn)}`, href: turnHref(turn) }];
}

/** The same, and on down to a request of the turn if there is one. */
export function trailToPlace(place: Placed): PageLink[] {
  const request = place.request === null ? [] : [at(requests(), place.request)];
  return [
    ...trailTo(turnOf(place)),
    ...request.map((one) => ({ name: `Request ${one.number}`, href: requestHref(one) })),
  ];
}
