import { maxBy } from "../../support/collections.ts";
import type { Stretch } from "../../views/page/data.ts";
import { at, data, type PageRequest, requests } from "../session.ts";
import { isMarked } from "./marks.ts";

/** One colour of the stack. */
export interface Layer {
  name: string;
  colour: string;
  tokens(request: PageRequest): number;
}

/** What the bars show. */
export interface Stacking {
  title: string;
  /** From the bottom up. */
  layers: Layer[];
  /** Where several requests share a pixel, the one for which this is largest is drawn. */
  weight(request: PageRequest): number;
}

export const STACKINGS = {
  context: {
    title: "By content",
    layers: data.categories.map(({ name, colour }, index) => ({
      name,
      colour,
      tokens: ({ parts }) => parts[index] ?? 0,
    })),
    weight: ({ input }) => input ?? 0,
  },
  cache: {
    title: "By cache",
    layers: [
      { name: "cached", colour: "cached", tokens: ({ cached }) => cached ?? 0 },
      { name: "uncached", colour: "uncached", tokens: ({ uncached }) => uncached ?? 0 },
    ],
    weight: ({ uncached }) => uncached ?? 0,
  },
} satisfies Record<string, Stacking>;

export type StackingName = keyof typeof STACKINGS;

/** A request with a sign above it is drawn in place of one that is at most this much heavier. */
const NEARLY = 0.9;

/** The one that stands out among some requests: the heaviest, or one with a sign that is nearly as heavy. */
export function mostProminent(sharing: readonly PageRequest[], { weight }: Stacking): PageRequest {
  const heaviest = sharing.reduce((best, request) => (weight(request) > weight(best) ? request : best));
  const marked = sharing.filter((request) => isMarked(request) && weight(request) >= NEARLY * weight(heaviest));
  return maxBy(marked, weight) ?? heaviest;
}

/** The bars of some requests. Where there are too many, `step` requests in a row share one bar. */
export interface Bars {
  step: number;
  /** The request that each bar shows. */
  drawn: PageRequest[];
}

export function barsOf(stacking: Stacking, [first, last]: Stretch, most: number): Bars {
  const step = Math.ceil((last - first + 1) / Math.max(1, most));
  const drawn: PageRequest[] = [];
  for (let start = first; start <= last; start += step)
    drawn.push(mostProminent(requests().slice(start, Math.min(start + step, last + 1)), stacking));
  return { step, drawn };
}

/** Where each bar begins, then the top of each layer, the highest first. One more point closes the last bar. */
export function pointsOf(
  { layers }: Stacking,
  [first, last]: Stretch,
  { step, drawn }: Bars,
): [number[], ...number[][]] {
  const closed = [...drawn, at(drawn, drawn.length - 1)];
  const tops: number[][] = [];
  for (const { tokens } of layers)
    tops.unshift(closed.map((request, index) => tokens(request) + (tops[0]?.[index] ?? 0)));
  return [[...drawn.map((_, index) => first + index * step), last + 1], ...tops];
}
