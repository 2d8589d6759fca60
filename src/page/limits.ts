import type { LimitRow } from "../views/page/data.ts";
import { element } from "./dom.ts";
import { clock, columns } from "./parts.ts";

const SCALE = ["100%", "50%", "0%"];

/** The percentage used, from 0 to 100, over the time from the first reading to the last. */
function steps({ readings }: LimitRow): HTMLElement {
  const [start, end] = [readings[0]?.[0] ?? 0, readings.at(-1)?.[0] ?? 0];
  const xOf = (time: number) => (100 * (time - start)) / (end - start || 1);
  const corners = readings.flatMap(([at, percent], index) => {
    const next = readings[index + 1];
    return [`${xOf(at)}% ${100 - percent}%`, `${next ? xOf(next[0]) : 100}% ${100 - percent}%`];
  });
  const area = element("i", { style: `clip-path:polygon(0 100%,${corners.join(",")},100% 100%)` });
  const scale = SCALE.map((label) => element("li", {}, [label]));
  return element("div", { class: "limit", "aria-hidden": "true" }, [
    element("ol", {}, scale),
    element("div", {}, [area]),
  ]);
}

function reading([at, percent]: LimitRow["readings"][number]): HTMLElement {
  return element("span", {}, [element("b", {}, [`${Number(percent.toFixed(1))}% used`]), clock(at)]);
}

export function limitCharts(limits: readonly LimitRow[]): HTMLElement {
  const figures = limits.map((limit) => {
    const ends = limit.readings.filter((_, index, all) => index === 0 || index === all.length - 1);
    return element("figure", {}, [
      element("figcaption", {}, [limit.text]),
      steps(limit),
      element("p", { class: "ends note" }, ends.map(reading)),
    ]);
  });
  return columns(...figures);
}
