const BY_TIME = ["hour", "day", "week", "month"] as const;

/** What a row of `inspect sessions` can be. */
export const GROUPINGS = ["session", ...BY_TIME, "model", "project", "repository", "version"] as const;
export type Grouping = (typeof GROUPINGS)[number];

export const isByTime = (by: Grouping): by is (typeof BY_TIME)[number] => BY_TIME.some((one) => one === by);

export const ORDERS = ["total", "uncached", "output", "requests", "cost", "recent", "key"] as const;
export type Order = (typeof ORDERS)[number];
