// Links the chart, the tables and the waterfall: what the pointer or the keyboard is on in one lights up in the others.
import type { Stretch } from "../views/page/data.ts";

const EVENT = "pointed";

export function point(stretch: Stretch | null): void {
  dispatchEvent(new CustomEvent(EVENT, { detail: stretch }));
}

export function onPoint(listener: (stretch: Stretch | null) => void): void {
  addEventListener(EVENT, (event) => listener((event as CustomEvent<Stretch | null>).detail));
}
