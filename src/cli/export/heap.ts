import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { keepHeapSmall } from "../../session/tuning.ts";

/** With more than this in the heap, as a thread of a gigabyte has, the export would pass 250 MB. */
const LARGE_HEAP_BYTES = 80 * 1024 * 1024;

const V8_DEFAULT_GROWTH = 2;

/** A young generation that may grow costs 25 MB and makes sending faster. It never shrinks again, so it starts out held. */
export function holdHeap(): void {
  keepHeapSmall();
  setFlagsFromString("--semi-space-growth-factor=1");
}

/** Call it once the first session has been read. */
export function releaseHeapIfSmall(): void {
  if (getHeapStatistics().used_heap_size < LARGE_HEAP_BYTES)
    setFlagsFromString(`--semi-space-growth-factor=${V8_DEFAULT_GROWTH}`);
}
