import type { Source, Time } from "./source.ts";

/** The bucket that nearly all usage counts in. A reading that names no bucket means this one. */
export const GENERAL_LIMIT = "codex";

/** One of the periods that a plan's usage is limited over, such as five hours or a week. */
export interface LimitWindow {
  /** Tell windows apart by this. Which of them Codex calls `primary` has changed between versions. */
  minutes: number | null;
  usedPercent: number;
  /** It moves by some seconds between readings of one window. Null in versions that do not write it. */
  resetsAt: Time;
}

/** The `rate_limits` of one `token_count`: how much of each window the whole account had used. */
export interface RateLimits {
  /** The bucket that the request was counted in. */
  limitId: string;
  limitName: string | null;
  planType: string | null;
  /** The balance of the credits that pay for usage beyond a limit. Null if it is not given, or if they are unlimited. */
  credits: number | null;
  /** At most two. Empty if the provider named a bucket and no percentage. */
  windows: readonly LimitWindow[];
}

/** Those of two windows that are there. `filter` would leave room for 17 in each array, and a home can hold a million. */
export function bothWindows(first: LimitWindow | null, second: LimitWindow | null): LimitWindow[] {
  if (first && second) return [first, second];
  const only = first ?? second;
  return only ? [only] : [];
}

export interface LimitReading {
  limits: RateLimits;
  at: Time;
  source: Source;
}

const sameWindow = (a: LimitWindow | undefined, b: LimitWindow | undefined): boolean =>
  a?.usedPercent === b?.usedPercent && a?.minutes === b?.minutes && a?.resetsAt === b?.resetsAt;

export const sameBesideWindows = (a: Omit<RateLimits, "windows">, b: Omit<RateLimits, "windows">): boolean =>
  a.limitId === b.limitId && a.limitName === b.limitName && a.planType === b.planType && a.credits === b.credits;

/** The reader gives the same object again while the record's bytes stay the same, so this is usually one comparison. */
export function sameLimits(a: RateLimits | null, b: RateLimits | null): boolean {
  if (a === b) return true;
  return (
    a !== null &&
    b !== null &&
    sameBesideWindows(a, b) &&
    sameWindow(a.windows[0], b.windows[0]) &&
    sameWindow(a.windows[1], b.windows[1])
  );
}
