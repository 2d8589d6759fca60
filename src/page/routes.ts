import { explainTab } from "./screens/explain.ts";
import { callScreen, itemScreen, itemsScreen } from "./screens/item.ts";
import { overview } from "./screens/overview.ts";
import { requestScreen } from "./screens/request.ts";
import type { PageLink, PageScreen } from "./screens/screen.ts";
import { cacheTab, contextTab, requestsTab, timeTab, turnsTab } from "./screens/tabs.ts";
import { turnScreen } from "./screens/turn.ts";
import { data, items, requestHref, requests, spans, turnHref, turns } from "./session.ts";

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
  const [, kind, place] = /^#(\w+)\/(.+)/.exec(hash) ?? [];
  const index = Number(place);
  const shown = <Row>(row: Row | undefined, screen: (row: Row) => PageScreen) =>
    row === undefined ? undefined : screen(row);
  switch (kind) {
    case "turn":
      return shown(
        turns().find((one) => turnHref(one) === hash),
        turnScreen,
      );
    case "request":
      return shown(
        requests().find((one) => requestHref(one) === hash),
        requestScreen,
      );
    case "item":
      return shown(items()[index], itemScreen);
    case "call":
      return spans()[index]?.kind === "tool" ? shown(spans()[index], callScreen) : undefined;
    case "category":
      return shown(data.categories[index], ({ name, amount }) =>
        itemsScreen(name, amount, ({ category }) => category === index),
      );
    case "tool":
      return shown(data.tools[index], ({ label, carried }) =>
        itemsScreen(`outputs of ${label}`, carried, ({ tool }) => tool === index),
      );
  }
  return undefined;
}

export interface PageRoute {
  href: string;
  screen: PageScreen;
}

/** An address that names nothing shows the overview. */
export function routeOf(hash: string): PageRoute {
  const detail = detailAt(hash);
  if (detail) return { href: hash, screen: detail };
  const { href, screen } = TABS.find((tab) => tab.href === hash) ?? OVERVIEW;
  return { href, screen: screen() };
}
