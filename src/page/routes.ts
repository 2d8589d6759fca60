import { figures } from "./screens/figures.ts";
import { itemScreen } from "./screens/item.ts";
import { cacheList, contextList, requestList, timeList, turnList } from "./screens/lists.ts";
import { overview } from "./screens/overview.ts";
import { requestScreen } from "./screens/request.ts";
import type { Screen, Step } from "./screens/screen.ts";
import { turnScreen } from "./screens/turn.ts";
import { itemHref, items, requestHref, requests, turnHref, turns } from "./session.ts";

const OVERVIEW = { name: "Overview", href: "#overview", screen: overview };

export const TABS: (Step & { screen: () => Screen })[] = [
  OVERVIEW,
  { name: "Turns", href: "#turns", screen: turnList },
  { name: "Requests", href: "#requests", screen: requestList },
  { name: "Context", href: "#context", screen: contextList },
  { name: "Cache", href: "#cache", screen: cacheList },
  { name: "Time", href: "#time", screen: timeList },
  { name: "Explain", href: "#explain", screen: figures },
];

function detailAt(hash: string): Screen | undefined {
  const turn = hash.startsWith("#turn/") && turns().find((one) => turnHref(one) === hash);
  if (turn) return turnScreen(turn);
  const request = hash.startsWith("#request/") && requests().find((one) => requestHref(one) === hash);
  if (request) return requestScreen(request);
  const item = hash.startsWith("#item/") && items().find((one) => itemHref(one) === hash);
  return item ? itemScreen(item) : undefined;
}

/** An address that names nothing shows the overview. */
export function screenAt(hash: string): { screen: Screen; tab: string | undefined } {
  const detail = detailAt(hash);
  if (detail) return { screen: detail, tab: detail.trail[0]?.href };
  const tab = TABS.find(({ href }) => href === hash) ?? OVERVIEW;
  return { screen: tab.screen(), tab: tab.href };
}
