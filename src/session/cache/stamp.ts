import type { Stats } from "node:fs";

/** File systems take their times from a clock that moves in ticks. Those that keep whole seconds can have ticks of two. */
const FINE_TICK_MS = 20;
const COARSE_TICK_MS = 2000;

/**
 * Text that changes whenever a file does. The change time catches a rewrite that kept the size and put the modification
 * time back, as Codex's migration can.
 */
export const stampOf = ({ size, mtimeMs, ctimeMs, ino }: Stats): string => `${size} ${mtimeMs} ${ctimeMs} ${ino}`;

/** A file that changed in the tick in which the run began could change again, and keep its stamp. */
export function isAtRest({ ctimeMs }: Stats, runBeganAt: number): boolean {
  return runBeganAt - ctimeMs > (ctimeMs % 1000 === 0 ? COARSE_TICK_MS : FINE_TICK_MS);
}
