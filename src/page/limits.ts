import type { LimitRow } from "../views/page/data.ts";
import { element } from "./dom.ts";
import { columns } from "./parts.ts";

/** The percentage used, from 0 to 100, over the time from the first reading to the last. */
function steps({ readings }: LimitRow): HTMLElement {
  const [start, end] = [readings[0]?.[0] ?? 0, readings.at(-1)?.[0] ?? 0];
  const corners = readings.flatMap(([at, percent], index) => {
    const xOf = (time: number) => (index === 0 && start === end ? 0 : (100 * (time - start)) / (end - start));
    const next = readings[index + 1];
    return [`${xOf(at)}% ${100 - percent}%`, `${next ? xOf(next[0]) : 100}% ${100 - percent}%`];
  });
  const area = element("i", { style: `clip-path:polygon(0 100%,${corners.join(",")},100% 100%)` });
  return element("div", { class: "limit", "aria-hidden": "true" }, [area, element("small", {}, ["100%"])]);
}

const when = (at: number | undefined): HTMLElement =>
  element("span", {}, [new Date(at ?? 0).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" })]);

export function limitCharts(limits: readonly LimitRow[]): HTMLElement {
  const figures = limits.map((limit) =>
    element("figure", {}, [
      element("figcaption", {}, [limit.text]),
      steps(limit),
      element("p", { class: "ends note" }, [when(limit.readings[0]?.[0]), when(limit.readings.at(-1)?.[0])]),
    ]),
  );
  return columns(...figures);
}
