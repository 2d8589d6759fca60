import { setFlagsFromString } from "node:v8";

/**
 * On a gigabyte home, V8's defaults spend a quarter of the processors' time on compiling. The flags hold for the whole
 * process and void Node's code cache, so they are set late: by the last thread to start, once it has loaded its code.
 */
export function tuneForLongRead(): void {
  setFlagsFromString("--max-inlined-bytecode-size-cumulative=100");
  // Later versions have no such flag, and say so on standard error.
  if (process.versions.node.startsWith("20.")) setFlagsFromString("--interrupt-budget=70000");
  // The processors are busy with reading, so threads that help with collecting would only wait for them.
  setFlagsFromString("--no-parallel-scavenge");
  setFlagsFromString("--semi-space-growth-factor=16");
}

/** For a command that makes garbage many times a session's size. By default V8 lets the heap triple before it collects. */
export function keepHeapSmall(): void {
  setFlagsFromString("--heap-growing-percent=15");
  // The session's objects live long, and V8 would conclude that the short-lived ones do too.
  setFlagsFromString("--no-allocation-site-pretenuring");
}
