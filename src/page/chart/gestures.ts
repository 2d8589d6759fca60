// Turns a mouse, a pen and fingers alike into pointing, opening and zooming. Places are in pixels from the left edge.

export interface GestureEvents {
  onPoint(x: number | null, isFinger: boolean): void;
  onOpen(x: number, isFinger: boolean): void;
  /** The part that is to fill the width: while it is being chosen, and at the end. It can reach beyond the edges. */
  onChoose(part: [from: number, to: number] | null): void;
  onZoom(part: [from: number, to: number]): void;
}

/** A shorter drag is a click. */
const DRAG_PIXELS = 8;

interface Stroke {
  from: number;
  to: number;
}

/** A drag chooses what it crosses. A pinch chooses the part in which both fingers end on what they began on. */
function chosenBy([one, other]: Stroke[], width: number): [number, number] | null {
  if (!one) return null;
  if (!other)
    return Math.abs(one.to - one.from) < DRAG_PIXELS ? null : [Math.min(one.from, one.to), Math.max(one.from, one.to)];
  const apart = (a: number, b: number) => Math.max(DRAG_PIXELS, Math.abs(a - b));
  const scale = apart(one.from, other.from) / apart(one.to, other.to);
  const left = (one.from + other.from - scale * (one.to + other.to)) / 2;
  return [left, left + scale * width];
}

export function listenForGestures(area: HTMLElement, events: GestureEvents): void {
  const strokes = new Map<number, Stroke>();
  let isFinger = false;
  let hasZoomed = false;
  const xOf = ({ clientX }: MouseEvent) => clientX - area.getBoundingClientRect().left;
  const chosen = () => chosenBy([...strokes.values()], area.clientWidth);

  area.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    [isFinger, hasZoomed] = [event.pointerType === "touch", false];
    strokes.set(event.pointerId, { from: xOf(event), to: xOf(event) });
    area.setPointerCapture(event.pointerId);
  });
  area.addEventListener("pointermove", (event) => {
    const stroke = strokes.get(event.pointerId);
    if (stroke) stroke.to = xOf(event);
    events.onPoint(xOf(event), event.pointerType === "touch");
    events.onChoose(chosen());
  });
  area.addEventListener("pointerup", () => {
    const part = chosen();
    strokes.clear();
    if (!part) return;
    hasZoomed = true;
    events.onZoom(part);
  });
  // The browser has taken the fingers, to scroll.
  area.addEventListener("pointercancel", () => {
    strokes.clear();
    events.onChoose(null);
  });
  area.addEventListener("pointerleave", () => events.onPoint(null, false));
  area.addEventListener("click", (event) => hasZoomed || events.onOpen(xOf(event), isFinger));
}
