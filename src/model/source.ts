/** Where a fact stands: the path as given or found, and the line, from 1. */
export interface Source {
  readonly file: string;
  readonly line: number;
}

/** Milliseconds since 1970, or null where the file has no time. */
export type Time = number | null;

export type Timing = "recorded" | "inferred" | "unknown";

export interface Interval {
  startedAt: Time;
  endedAt: Time;
  timing: Timing;
}

const VERSION_7 = /^([0-9a-f]{8})-([0-9a-f]{4})-7[0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}$/;

/** A version 7 UUID begins with the time at which it was made. Copying a record does not change that. */
export function timeInId(id: string | null): Time {
  const [, high, low] = VERSION_7.exec(id ?? "") ?? [];
  return high ? Number.parseInt(high + low, 16) : null;
}
