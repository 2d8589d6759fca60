import { explainTab } from "./screens/explain.ts";
import { itemScreen } from "./screens/item.ts";
import { overview } from "./screens/overview.ts";
import { requestScreen } from "./screens/request.ts";
import type { PageLink, PageScreen } from "./screens/screen.ts";
import { cacheTab, contextTab, requestsTab, timeTab, turnsTab } from "./screens/tabs.ts";
import { turnScreen } from "./screens/turn.ts";
import { itemHref, items, requestHref, requests, turnHref, turns } from "./session.ts";

const OVERVIEW = { name: "Overview", href: "#overview", screen: overview };

export const TABS: (PageLink & { screen: () => PageScreen })[] = [
  OVERVIEW,
  { name: "Turns", href: "#turns", screen: turnsTab },
  { name: "Requests", href: "#requests", screen: requestsTab },
  { name: "Context", href: "#context", screen: contextTab },
  { name: "Cache", href: "#cache", screen: cacheTab },
  { name: "Time", href: "#time", screen: timeTab },
  { name: "Explain", href: "#explain", screen: explainTab },
];

function detailAt(hash: string): PageScreen | undefined {
  const turn = hash.startsWith("#turn/") && turns().find((one) => turnHref(one) === hash);
  if (turn) return turnScreen(turn);
  const request = hash.startsWith("#request/") && requests().find((one) => requestHref(one) === hash);
  if (request) return requestScreen(request);
  const item = hash.startsWith("#item/") && items().find((one) => itemHref(one) === hash);
  return item ? itemScreen(item) : undefined;
}

/** An address that names nothing shows the overview. */
export function screenAt(hash: string): { screen: PageScreen; tab: string | undefined } {
  const detail = detailAt(hash);
  if (detail) return { screen: detail, tab: detail.trail[0]?.href };
  const tab = TABS.find(({ href }) => href === hash) ?? OVERVIEW;
  return { screen: tab.screen(), tab: tab.href };
}
