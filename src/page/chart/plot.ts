import uPlot from "uplot";
import type { Stretch } from "../../views/page/data.ts";
import { clamp, element, portion } from "../dom.ts";
import { requests } from "../session.ts";
import { points, type Stacking } from "./layers.ts";
import { colour, drawMarks } from "./marks.ts";

export interface PlotEvents {
  onPoint(request: number | null): void;
  onOpen(request: number): void;
  onZoom(stretch: Stretch): void;
}

/** A shorter drag is a click. */
const DRAG_PIXELS = 6;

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
        size: 46,
        grid: { stroke: colour("rule"), width: 1 },
        values: (_plot, amounts) => amounts.map(short),
      },
    ],
    cursor: { x: false, y: false, points: { show: false }, drag: { setScale: false, dist: DRAG_PIXELS } },
    series: [{}, ...series],
    hooks: { draw: [(plot) => drawMarks(plot, shown)] },
  };
}

/** The bars of some requests of one thread. To show others, make a new one. */
export class Plot {
  private readonly plot: uPlot;

  constructor(
    holder: HTMLElement,
    stacking: Stacking,
    private readonly shown: Stretch,
    events: PlotEvents,
  ) {
    this.plot = new uPlot(options(holder, stacking, shown), points(stacking, shown, holder.clientWidth / 2), holder);
    const { over, hooks } = this.plot;
    const under = ({ clientX }: MouseEvent) => this.requestAt(clientX - over.getBoundingClientRect().left);
    over.addEventListener("pointermove", (event) => events.onPoint(under(event)));
    over.addEventListener("pointerleave", () => events.onPoint(null));
    over.addEventListener("click", (event) => events.onOpen(under(event)));
    hooks.setSelect = [
      ({ select: { left, width } }) => {
        // The click that ends the drag is still to come, and this plot must be there to swallow it.
        if (width > 0) setTimeout(() => events.onZoom([this.requestAt(left), this.requestAt(left + width)]));
      },
    ];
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

  private requestAt(pixel: number): number {
    return clamp(Math.floor(this.plot.posToVal(pixel, "x")), ...this.shown);
  }
}
