import { entryOf } from "../../support/collections.ts";

/** Every time zone is a whole number of quarter hours from UTC, so a quarter hour lies within one day. */
const QUARTER_HOUR_MS = 15 * 60_000;

function localDay(time: number): string {
  const offsetMs = new Date(time).getTimezoneOffset() * 60_000;
  return new Date(time - offsetMs).toISOString().slice(0, 10);
}

/** Gives a time's day as YYYY-MM-DD, in a time zone or in the machine's. Throws a RangeError for an unknown zone. */
export function dayFormatter(timeZone: string | undefined): (time: number) => string {
  const inZone = timeZone === undefined ? null : new Intl.DateTimeFormat("sv-SE", { timeZone, dateStyle: "short" });
  const days = new Map<number, string>();
  return (time) => entryOf(days, Math.floor(time / QUARTER_HOUR_MS), () => inZone?.format(time) ?? localDay(time));
}
