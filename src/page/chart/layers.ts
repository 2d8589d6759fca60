import type { Stretch } from "../../views/page/data.ts";
import { at, data, type PageRequest, requests } from "../session.ts";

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

/**
 * The chart's points for some requests, at most one for each pixel: where each bar begins, then the top of each layer,
 * the highest first. A bar reaches to the next point, so one more point closes the last.
 */
export function points(
  { layers, weight }: Stacking,
  [first, last]: Stretch,
  pixels: number,
): [number[], ...number[][]] {
  const step = Math.ceil((last - first + 1) / pixels);
  const starts: number[] = [];
  const drawn: PageRequest[] = [];
  for (let start = first; start <= last; start += step) {
    starts.push(start);
    const sharing = requests().slice(start, Math.min(start + step, last + 1));
    drawn.push(sharing.reduce((best, request) => (weight(request) > weight(best) ? request : best)));
  }
  drawn.push(at(drawn, drawn.length - 1));
  const tops: number[][] = [];
  for (const { tokens } of layers)
    tops.unshift(drawn.map((request, index) => tokens(request) + (tops[0]?.[index] ?? 0)));
  return [[...starts, last + 1], ...tops];
}
