import type uPlot from "uplot";
import type { Stretch } from "../../views/page/data.ts";
import { data, holds, only, requests } from "../session.ts";

export const colour = (name: string): string =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/** A sign above the bar of each request that has something special. The later kinds are drawn over the earlier. */
export const CHART_MARKS = [
  {
    sign: "?",
    name: "no usage",
    colour: "muted",
    requests: requests().flatMap(({ index, total }) => (total === null ? index : [])),
  },
  { sign: "×", name: "cache miss", colour: "uncached", requests: data.misses.map(({ request }) => request) },
  {
    sign: "◆",
    name: "SafetyBuffering notice",
    colour: "notice",
    requests: data.notices.flatMap(({ request }) => request ?? []),
  },
  {
    sign: "▼",
    name: "compaction",
    colour: "compaction",
    requests: data.compactions.flatMap(({ request, next }) => request ?? next ?? []),
  },
];

const marked = new Set(CHART_MARKS.flatMap((mark) => mark.requests));

export const isMarked = ({ index }: { index: number }): boolean => marked.has(index);

/** Signs of one kind that would stand closer than this are drawn once. */
const SIGN_PIXELS = 6;

/** Bars that are narrower than this are not parted by a gap. */
const GAP_FROM_PIXELS = 5;

export function drawMarks(plot: uPlot, shown: Stretch): void {
  const { ctx, bbox } = plot;
  const xOf = (place: number) => plot.valToPos(place, "x", true);
  ctx.save();
  if (xOf(1) - xOf(0) >= GAP_FROM_PIXELS * devicePixelRatio) {
    for (let request = shown[0] + 1; request <= shown[1]; request++)
      ctx.clearRect(Math.round(xOf(request)), bbox.top, devicePixelRatio, bbox.height);
  }
  ctx.font = `bold ${12 * devicePixelRatio}px system-ui`;
  ctx.textAlign = "center";
  ctx.textBaseline = "bottom";
  for (const mark of CHART_MARKS) {
    ctx.fillStyle = colour(mark.colour);
    let previous = Number.NEGATIVE_INFINITY;
    for (const request of mark.requests) {
      if (!holds(shown, only(request))) continue;
      const x = xOf(request + 0.5);
      if (Math.abs(x - previous) < SIGN_PIXELS * devicePixelRatio) continue;
      ctx.fillText(mark.sign, x, bbox.top - devicePixelRatio);
      previous = x;
    }
  }
  ctx.restore();
}
