// An export should stay within 250 MB. V8's defaults are faster, so they are given up only as far as a session needs it.
import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { growYoungGenerationBy, keepHeapSmall } from "../../session/tuning.ts";

const MB = 1024 * 1024;

/** With more than this in the heap, as a thread of a gigabyte has, there is no room to give. */
const LARGE_HEAP_BYTES = 90 * MB;

/** What a session and the garbage of its spans may fill together. */
const HEAP_BUDGET_BYTES = 120 * MB;

const LEAST_GROWTH_PERCENT = 8;
const MOST_GROWTH_PERCENT = 100;

/** Call it before a session is read, when its size is unknown. */
export function holdHeap(): void {
  keepHeapSmall(LEAST_GROWTH_PERCENT);
  growYoungGenerationBy(1);
}

/** A young generation that is held has room for no more. A larger batch would outlive it, and cost full collections. */
export const HELD_BATCH_SPANS = 128;

/** Call it when a session has been read. Collecting less often makes its spans go out faster. False if it stays held. */
export function releaseHeapIfSmall(): boolean {
  const used = getHeapStatistics().used_heap_size;
  if (used >= LARGE_HEAP_BYTES) return false;
  const percent = Math.min(MOST_GROWTH_PERCENT, Math.round(100 * (HEAP_BUDGET_BYTES / used - 1)));
  setFlagsFromString(`--heap-growing-percent=${percent}`);
  growYoungGenerationBy(16);
  return true;
}
