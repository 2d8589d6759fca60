import { grouped } from "../../support/words.ts";
import { percent } from "../../views/kit/formats.ts";
import type { Stretch } from "../../views/page/data.ts";
import { button, clamp, element, moved, swatch } from "../dom.ts";
import {
  at,
  data,
  holds,
  only,
  onPoint,
  type PageRequest,
  point,
  requestHref,
  requests,
  stretchOf,
  turnOf,
} from "../session.ts";
import { type Layer, STACKINGS, type StackingName } from "./layers.ts";
import { CHART_MARKS } from "./marks.ts";
import { Plot } from "./plot.ts";

/** What a screen asks of the chart. What it leaves out stays as the user set it. */
export interface ChartView {
  stacking?: StackingName;
  /** The requests that the screen is about. The chart goes to their thread, and marks them. */
  chosen?: Stretch;
}

/** How the user left the chart. */
export interface ChartState {
  stacking: StackingName;
  picked: number;
  thread: number;
  zoom: Stretch | null;
  closeUp: Stretch | null;
  hasFocus: boolean;
  pointed: number | null;
}

/** Around what is chosen, about this many requests are shown, so that each bar is wide enough to be clicked. */
const REQUESTS_AROUND = 60;

const HELP = "Each request's input. The arrow keys move from request to request, and Enter opens one.";

/** The input of each request of one thread, as stacked bars. It stays in place from screen to screen. */
export class Chart {
  readonly node: HTMLElement;
  private readonly holder = element("div", { class: "plot", tabindex: "0", role: "group", "aria-label": HELP });
  private readonly readout = element("output", { class: "readout" });
  private readonly legend = element("ul", { class: "legend" });
  private readonly controls = element("div", { class: "controls" });
  private readonly threads = element("select", { "aria-label": "Thread" });
  private plot: Plot | undefined;
  private stacking: StackingName = "context";
  /** The thread that the user picked, and the one that is shown, which is that of what is chosen. */
  private picked = data.threads.findIndex(({ input }) => input);
  private thread = this.picked;
  /** The user's zoom, and the one that the chart chose to show what is chosen. */
  private zoom: Stretch | null = null;
  private closeUp: Stretch | null = null;
  /** Only those that the thread has stand in the legend. */
  private layers: Layer[] = [];
  private marks: typeof CHART_MARKS = [];
  private chosen: Stretch | null = null;
  private pointed: number | null = null;

  constructor() {
    for (const [index, { name, requests }] of data.threads.entries())
      if (requests > 0) this.threads.append(new Option(name, String(index)));
    this.threads.addEventListener("change", () => {
      this.picked = Number(this.threads.value);
      this.thread = this.picked;
      this.zoomTo(null);
    });
    const top = element("div", { class: "top" }, [this.readout, this.controls]);
    this.node = element("section", { class: "chart" }, [top, this.holder, this.legend]);
    this.holder.addEventListener("keydown", (event) => this.onKey(event));
    this.holder.addEventListener("blur", () => point(null));
    onPoint((stretch) => this.light(stretch));
    addEventListener("resize", () => this.draw());
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
  }

  state(): ChartState {
    const { stacking, picked, thread, zoom, closeUp, pointed } = this;
    return { stacking, picked, thread, zoom, closeUp, hasFocus: document.activeElement === this.holder, pointed };
  }

  /** With a state, the chart is as it was then, whatever the screen asks. */
  show(view: ChartView | undefined, state?: ChartState): void {
    this.node.hidden = !view || this.picked === -1;
    this.chosen = view?.chosen ?? null;
    if (state) {
      const { hasFocus, pointed, ...settings } = state;
      Object.assign(this, settings);
      this.draw();
      if (hasFocus) this.holder.focus({ preventScroll: true });
      if (hasFocus && pointed !== null) point(only(pointed));
      return;
    }
    this.thread = this.picked;
    this.stacking = view?.stacking ?? this.stacking;
    if (this.chosen) this.bringIntoView(this.chosen);
    else this.closeUp = null;
    this.draw();
  }

  private get whole(): Stretch {
    return stretchOf(at(data.threads, this.thread)) ?? [0, 0];
  }

  private get shown(): Stretch {
    return [this.closeUp, this.zoom].find((stretch) => stretch && holds(this.whole, stretch)) ?? this.whole;
  }

  private bringIntoView([first, last]: Stretch): void {
    this.thread = turnOf(at(requests(), first)).thread;
    const [from, to] = this.shown;
    if (holds([from, to], [first, last]) && to - from <= last - first + 4 * REQUESTS_AROUND) return;
    this.closeUp = [clamp(first - REQUESTS_AROUND, ...this.whole), clamp(last + REQUESTS_AROUND, ...this.whole)];
  }

  private zoomTo(zoom: Stretch | null): void {
    [this.zoom, this.closeUp] = [zoom, null];
    this.draw();
  }

  private draw(): void {
    this.plot?.destroy();
    this.plot = undefined;
    if (this.node.hidden) return;
    this.plot = new Plot(this.holder, STACKINGS[this.stacking], this.shown, {
      onPoint: (request) => point(request === null ? null : only(request)),
      onOpen: (request) => location.assign(requestHref(at(requests(), request))),
      onZoom: ([first, last]) => this.zoomTo([clamp(first, ...this.whole), clamp(last, ...this.whole)]),
    });
    this.plot.band("chosen", this.chosen);
    const inThread = requests().slice(this.whole[0], this.whole[1] + 1);
    this.layers = STACKINGS[this.stacking].layers.filter(({ tokens }) => inThread.some(tokens));
    const { whole } = this;
    this.marks = CHART_MARKS.filter((mark) => mark.requests.some((request) => holds(whole, only(request))));
    this.drawControls();
    this.light(null);
  }

  private drawControls(): void {
    const stackings = (Object.keys(STACKINGS) as StackingName[]).map((name) => {
      const choose = () => {
        this.stacking = name;
        this.draw();
        this.controls.querySelector<HTMLElement>("[aria-pressed=true]")?.focus();
      };
      return button([STACKINGS[name].title], choose, { "aria-pressed": String(name === this.stacking) });
    });
    this.threads.value = String(this.thread);
    if (this.threads.length > 1 && !this.threads.isConnected) this.controls.before(this.threads);
    const showAll = holds(this.shown, this.whole) ? [] : [button(["Show all"], () => this.zoomTo(null))];
    this.controls.replaceChildren(...showAll, element("div", { class: "switch" }, stackings));
  }

  /** The readout and the legend give the figures of the request that is pointed at, or else of the one that is chosen. */
  private light(stretch: Stretch | null): void {
    if (!this.plot) return;
    this.plot.band("pointed", stretch);
    const [first, last] = stretch ?? this.chosen ?? [];
    this.pointed = first !== undefined && first === last && holds(this.whole, only(first)) ? first : null;
    const request = this.pointed === null ? null : at(requests(), this.pointed);
    this.readout.replaceChildren(...this.describe(request));
    const layers = this.layers.map(({ name, colour, tokens }) => {
      const figure = request?.input == null ? "" : grouped(tokens(request));
      return element("li", {}, [swatch(colour), name, element("b", {}, [figure])]);
    });
    const marks = this.marks.map(({ sign, name, colour }) =>
      element("li", {}, [element("i", { class: "sign", style: `color:var(--${colour})` }, [sign]), name]),
    );
    this.legend.replaceChildren(...layers, ...marks);
  }

  private describe(request: PageRequest | null): (Node | string)[] {
    const { window } = at(data.threads, this.thread);
    if (!request) return [element("b", {}, ["Input of each request"]), window ? ` · window of ${grouped(window)}` : ""];
    const { input, cached, notes } = request;
    const facts =
      input === null ? ["no usage recorded"] : [`${grouped(input)} input`, `${percent(cached ?? 0, input)} cached`];
    return [element("b", {}, [`Request ${request.number}`]), ` · ${[...facts, notes].filter(Boolean).join(" · ")}`];
  }

  private onKey(event: KeyboardEvent): void {
    if (event.key === "Enter" && this.pointed !== null) location.assign(requestHref(at(requests(), this.pointed)));
    const [first, last] = this.shown;
    const next = moved(event.key, (this.pointed ?? first - 1) - first, last - first + 1, ["ArrowLeft", "ArrowRight"]);
    if (next === null || event.altKey || event.metaKey) return;
    event.preventDefault();
    point(only(first + next));
  }
}
