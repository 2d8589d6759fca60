/** Loading `node:v8` takes some milliseconds, which a small report should not pay. */
const setFlagsFromString = (flag: string) => process.getBuiltinModule("node:v8").setFlagsFromString(flag);

let mayTune = false;
let youngGrowthFactor = 16;

/** V8's flags hold for the whole process. So the command allows this, and a program that uses the library is left alone. */
export function allowTuning(): void {
  mayTune = true;
}

/**
 * On a gigabyte home, V8's defaults spend a quarter of the processors' time on compiling. Setting a flag voids Node's
 * code cache, so this is called late: once the other threads have loaded their code.
 */
export function tuneForLongRead(): void {
  if (!mayTune) return;
  setFlagsFromString("--max-inlined-bytecode-size-cumulative=100");
  // Later versions have no such flag, and say so on standard error.
  if (process.versions.node.startsWith("20.")) setFlagsFromString("--interrupt-budget=70000");
  // The processors are busy with reading, so threads that help with collecting would only wait for them.
  setFlagsFromString("--no-parallel-scavenge");
  // This is set again because starting a thread resets it.
  growYoungGenerationBy(youngGrowthFactor);
}

/** A young generation that may grow ends up with 32 MB, and saves time. A factor of 1 keeps it as it is. */
export function growYoungGenerationBy(factor: number): void {
  youngGrowthFactor = factor;
  setFlagsFromString(`--semi-space-growth-factor=${factor}`);
}

/** For a command that makes garbage many times a session's size. By default V8 lets the heap triple before it collects. */
export function keepHeapSmall(growthPercent = 15): void {
  setFlagsFromString(`--heap-growing-percent=${growthPercent}`);
  // The session's objects live long, and V8 would conclude that the short-lived ones do too.
  setFlagsFromString("--no-allocation-site-pretenuring");
}
