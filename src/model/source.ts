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
