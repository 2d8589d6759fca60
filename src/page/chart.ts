import uPlot from "uplot";
import type { PageChart } from "../views/page/data.ts";

const HEIGHT = 340;
const MARK_WORDS = { compaction: "▼", notice: "◆" };
const KEY_STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1, PageUp: -10, PageDown: 10 };

const colour = (name: string): string => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
const grouped = (value: number): string => value.toLocaleString("en-US");

/** A request is a step one unit wide, so the last one needs a point after it. */
const closed = (values: readonly number[]): number[] => [...values, values.at(-1) ?? 0];

function stacked({ series }: PageChart): number[][] {
  const layers: number[][] = [];
  for (const { tokens } of series)
    layers.push(closed(tokens).map((value, index) => value + (layers.at(-1)?.[index] ?? 0)));
  return layers;
}

function drawMarks(plot: uPlot, { marks }: PageChart): void {
  const { ctx, bbox } = plot;
  ctx.save();
  ctx.font = `${13 * devicePixelRatio}px system-ui`;
  ctx.textAlign = "center";
  ctx.textBaseline = "bottom";
  ctx.lineWidth = devicePixelRatio;
  ctx.setLineDash([4, 4]);
  for (const { request, kind } of marks) {
    const x = plot.valToPos(request + (kind === "notice" ? 1.5 : 1), "x", true);
    if (x < bbox.left || x > bbox.left + bbox.width + 1) continue;
    ctx.fillStyle = colour(kind);
    ctx.strokeStyle = colour(kind);
    ctx.fillText(MARK_WORDS[kind], x, bbox.top);
    ctx.beginPath();
    ctx.moveTo(x, bbox.top);
    ctx.lineTo(x, bbox.top + bbox.height);
    ctx.stroke();
  }
  ctx.restore();
}

function options(chart: PageChart, width: number): uPlot.Options {
  const last = chart.turns.length - 1;
  const at = (index: number | null) => Math.min(last, index ?? last);
  const axis = {
    stroke: () => colour("muted"),
    grid: { stroke: () => colour("rule"), width: 1 },
    ticks: { show: false },
  };
  const describe = (index: number) =>
    `${index + 1}, turn ${chart.turns[index]}, ${new Date(chart.times[index] ?? 0).toLocaleString()}`;
  // The tallest layer is drawn first, and each lower one over it.
  const layers = chart.series.toReversed().map(
    ({ category, name, tokens }): uPlot.Series => ({
      label: name,
      fill: () => colour(category),
      stroke: () => colour(category),
      width: 0,
      points: { show: false },
      paths: uPlot.paths.stepped?.({ align: 1 }),
      value: (_plot, _value, _series, index) => grouped(tokens[at(index)] ?? 0),
    }),
  );
  return {
    width,
    height: HEIGHT,
    padding: [20, 12, 0, 0],
    scales: { x: { time: false }, y: { range: (_plot, _least, most) => [0, most * 1.05 || 1] } },
    axes: [
      {
        ...axis,
        label: "Request",
        size: 28,
        incrs: [1, 2, 5, 10, 20, 50, 100, 200, 500, 1e3, 2e3, 5e3, 1e4, 2e4, 5e4, 1e5],
        grid: { show: false },
      },
      { ...axis, size: 70 },
    ],
    cursor: {
      y: false,
      points: { show: false },
      dataIdx: (_plot, _series, _closest, x) => at(Math.max(0, Math.floor(x) - 1)),
    },
    series: [{ label: "Request", value: (_plot, _value, _series, index) => describe(at(index)) }, ...layers],
    hooks: { draw: [(plot) => drawMarks(plot, chart)] },
  };
}

/** Draws into `holder`, and gives the function that takes the chart away again. */
export function drawChart(holder: HTMLElement, chart: PageChart): () => void {
  const requests = closed(chart.turns).map((_, index) => index + 1);
  const plot = new uPlot(options(chart, holder.clientWidth), [requests, ...stacked(chart).reverse()], holder);
  const listening = new AbortController();
  const { signal } = listening;
  let focused = chart.turns.length - 1;
  holder.addEventListener(
    "keydown",
    (event) => {
      const step = event.key === "Home" ? -focused : event.key === "End" ? chart.turns.length : KEY_STEPS[event.key];
      if (step === undefined) return;
      event.preventDefault();
      focused = Math.max(0, Math.min(chart.turns.length - 1, focused + step));
      plot.setCursor({ left: plot.valToPos(focused + 1.5, "x"), top: 1 });
    },
    { signal },
  );
  window.addEventListener("resize", () => plot.setSize({ width: holder.clientWidth, height: HEIGHT }), { signal });
  return () => {
    listening.abort();
    plot.destroy();
  };
}
