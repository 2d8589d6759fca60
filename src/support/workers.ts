/**
 * V8 would set aside 512 MB of address space for each thread's compiled code, and ends the whole process if `ulimit -v`
 * forbids that. A thread of ours compiles a few megabytes.
 */
const CODE_RANGE_MB = 32;

/** The `resourceLimits` of a worker thread. */
export const workerLimits = (youngGenerationMb: number) => ({
  maxYoungGenerationSizeMb: youngGenerationMb,
  codeRangeSizeMb: CODE_RANGE_MB,
});
