/**
 * The `resourceLimits` that every worker thread needs. V8 would set aside 512 MB of address space for each thread's compiled
 * code, and ends the whole process if `ulimit -v` forbids that. A thread of ours compiles a few megabytes.
 */
export const WORKER_LIMITS = { codeRangeSizeMb: 32 } as const;
