import uPlot from "uplot";
import type { Stretch } from "../../views/page/data.ts";
import { clamp, element, portion } from "../dom.ts";
import { at, requests } from "../session.ts";
import { listenForGestures } from "./gestures.ts";
import { type Bars, barsOf, mostProminent, pointsOf, type Stacking } from "./layers.ts";
import { colour, drawMarks, isMarked } from "./marks.ts";

export interface PlotEvents {
  onPoint(request: number | null): void;
  onOpen(request: number): void;
  /** It can reach beyond the thread. */
  onZoom(stretch: Stretch): void;
}

/** No bar is narrower than this. */
const BAR_PIXELS = 2;

/** A bar that stands out can be hit over this width, however narrow it is. */
const TARGET_PIXELS = { mouse: 6, finger: 20 };

/** A bar stands out if it has a sign, or is this many times as heavy as the one that was hit. */
const SPIKE = 2;

const AXIS_PIXELS = 46;

const LABEL_PIXELS = 70;

const short = (tokens: number): string =>
  tokens < 1e3 ? `${tokens}` : tokens < 1e6 ? `${tokens / 1e3}k` : `${tokens / 1e6}M`;

/** The middles of as many bars as have room for a label. */
function labelled([first, last]: Stretch, pixels: number): number[] {
  const step = Math.ceil(((last - first + 1) * LABEL_PIXELS) / pixels);
  return Array.from(
    { length: Math.max(1, Math.round((last - first + 1) / step)) },
    (_, index) => first + index * step + 0.5,
  );
}

function options(holder: HTMLElement, { layers }: Stacking, shown: Stretch): uPlot.Options {
  const axis = { stroke: colour("muted"), font: "12px system-ui", ticks: { show: false }, gap: 4 };
  // The highest layer is drawn first, and each lower one over it.
  const series = layers.toReversed().map(
    (layer): uPlot.Series => ({
      fill: colour(layer.colour),
      width: 0,
      points: { show: false },
      paths: uPlot.paths.stepped?.({ align: 1 }),
    }),
  );
  return {
    width: holder.clientWidth,
    height: holder.clientHeight,
    padding: [16, 8, 0, 0],
    legend: { show: false },
    scales: { x: { time: false }, y: { range: (_plot, _least, most) => [0, most || 1] } },
    axes: [
      {
        ...axis,
        size: 22,
        grid: { show: false },
        splits: () => labelled(shown, holder.clientWidth),
        values: (_plot, places) => places.map((place) => requests()[Math.floor(place)]?.number ?? ""),
      },
      {
        ...axis,
        size: AXIS_PIXELS,
        grid: { stroke: colour("rule"), width: 1 },
        values: (_plot, amounts) => amounts.map(short),
      },
    ],
    cursor: { x: false, y: false, points: { show: false }, drag: { x: false, y: false } },
    series: [{}, ...series],
    hooks: { draw: [(plot) => drawMarks(plot, shown)] },
  };
}

/** The bars of some requests of one thread. To show others, make a new one. */
export class Plot {
  private readonly plot: uPlot;
  private readonly bars: Bars;

  constructor(
    holder: HTMLElement,
    private readonly stacking: Stacking,
    private readonly shown: Stretch,
    events: PlotEvents,
  ) {
    this.bars = barsOf(stacking, shown, (holder.clientWidth - AXIS_PIXELS) / BAR_PIXELS);
    this.plot = new uPlot(options(holder, stacking, shown), pointsOf(stacking, shown, this.bars), holder);
    const stretchOf = ([from, to]: [number, number]): Stretch => [this.placeAt(from), this.placeAt(to)];
    listenForGestures(this.plot.over, {
      onPoint: (x, isFinger) => events.onPoint(x === null ? null : this.requestAt(x, isFinger)),
      onOpen: (x, isFinger) => events.onOpen(this.requestAt(x, isFinger)),
      onChoose: (part) => this.band("choosing", part && stretchOf(part)),
      onZoom: (part) => events.onZoom(stretchOf(part)),
    });
  }

  /** Lays a band of the given class over some requests, in place of the earlier one. */
  band(look: string, stretch: Stretch | null): void {
    const [first, last] = this.shown;
    const { over } = this.plot;
    over.querySelector(`.${look}`)?.remove();
    if (!stretch) return;
    const [from, to] = [Math.max(first, stretch[0]), Math.min(last, stretch[1])];
    const style = `left:${portion(from - first, last - first + 1)};width:${portion(to - from + 1, last - first + 1)}`;
    if (from <= to) over.append(element("div", { class: `band ${look}`, style }));
  }

  destroy(): void {
    this.plot.destroy();
  }

  private placeAt(pixel: number): number {
    return Math.floor(this.plot.posToVal(pixel, "x"));
  }

  /** The request that is drawn at a pixel, or one so near that stands out that it must be meant. */
  private requestAt(pixel: number, isFinger: boolean): number {
    const { stacking, shown, bars } = this;
    const barAt = (x: number) => Math.floor((clamp(this.placeAt(x), ...shown) - shown[0]) / bars.step);
    const target = TARGET_PIXELS[isFinger ? "finger" : "mouse"];
    const reach = Math.max(0, target - this.plot.over.clientWidth / bars.drawn.length) / 2;
    const hit = at(bars.drawn, barAt(pixel));
    const near = mostProminent(bars.drawn.slice(barAt(pixel - reach), barAt(pixel + reach) + 1), stacking);
    const standsOut = (isMarked(near) && !isMarked(hit)) || stacking.weight(near) > SPIKE * stacking.weight(hit);
    return (standsOut ? near : hit).index;
  }
}
