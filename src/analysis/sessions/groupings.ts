// The choices of `--by` and `--sort`. They stand apart because every start of the program loads them, for its help.
const BY_TIME = ["hour", "day", "week", "month"] as const;

/** What a row of `inspect sessions` can be. */
export const GROUPINGS = [
  "session",
  "turn",
  "request",
  ...BY_TIME,
  "model",
  "effort",
  "tier",
  "trigger",
  "relation",
  "project",
  "repository",
  "version",
] as const;
export type Grouping = (typeof GROUPINGS)[number];
export type Groupings = readonly [Grouping, ...Grouping[]];

export const isByTime = (by: Grouping): by is (typeof BY_TIME)[number] => BY_TIME.some((one) => one === by);

/** Such a row is one thing in one thread, and is not divided further. */
export const isWithinThread = (by: Grouping): boolean => by === "turn" || by === "request";

/** Whether the rows' own order, which `--sort key` gives, is that of time. */
export const isChronological = ([first]: Groupings): boolean => isByTime(first) || first === "request";

export const ORDERS = ["total", "uncached", "output", "requests", "cost", "recent", "key"] as const;
export type Order = (typeof ORDERS)[number];
