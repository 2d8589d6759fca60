import type { PageSpan } from "../views/page/data.ts";
import { element } from "./dom.ts";

const percent = (share: number): string => `${(100 * share).toFixed(2)}%`;

function spanRow({ label, kind, depth, from, to, notices, time, tokens, failed }: PageSpan): HTMLElement {
  const bar = element("span", { class: `bar ${kind}`, style: `left:${percent(from)};width:${percent(to - from)}` });
  const marks = notices.map((at) =>
    element("span", { class: "notice", style: `left:${percent(at)}`, title: "SafetyBuffering notice" }, ["◆"]),
  );
  return element("tr", { class: failed ? "alert" : "" }, [
    element("td", { style: `padding-left:${0.5 + depth}em` }, [label]),
    element("td", { class: "number" }, [time]),
    element("td", { class: "number" }, [tokens]),
    element("td", { class: "track" }, [element("div", {}, [bar, ...marks])]),
  ]);
}

export function waterfall(spans: readonly PageSpan[]): HTMLElement {
  const head = ["Span", "Time", "Tokens", "When"].map((title, index) =>
    element("th", { scope: "col", class: index % 3 ? "number" : "" }, [title]),
  );
  return element("table", {}, [
    element("thead", {}, [element("tr", {}, head)]),
    element("tbody", {}, spans.map(spanRow)),
  ]);
}
