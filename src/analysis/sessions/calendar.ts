import { entryOf } from "../../support/collections.ts";
import { DAY_MS, MINUTE_MS, QUARTER_HOUR_MS } from "../../support/durations.ts";

const machineOffset = (time: number): number => -new Date(time).getTimezoneOffset() * MINUTE_MS;

function zoneOffset(timeZone: string): (time: number) => number {
  if (timeZone === "UTC") return () => 0;
  // Sweden writes dates as ISO does.
  const format = new Intl.DateTimeFormat("sv-SE", { timeZone, dateStyle: "short", timeStyle: "medium" });
  return (time) => Date.parse(`${format.format(time).replace(" ", "T")}Z`) - time;
}

export const addDays = (day: string, days: number): string =>
  new Date(Date.parse(day) + days * DAY_MS).toISOString().slice(0, 10);

/** Turns times into the hours, days, weeks and months of one time zone, and back. */
export class Calendar {
  private readonly offsetAt: (time: number) => number;
  private readonly offsets = new Map<number, number>();

  /** Without a zone, the machine's is used. Throws a RangeError for a zone that does not exist. */
  constructor(readonly timeZone?: string) {
    this.offsetAt = timeZone === undefined ? machineOffset : zoneOffset(timeZone);
  }

  /** How far the zone's clocks are ahead of UTC at a time. */
  offsetMs(time: number): number {
    // Every time zone is a whole number of quarter hours from UTC, and moves its clocks only on a quarter hour.
    // That was not so before 1970, when no Codex ran either.
    const quarter = Math.floor(Math.max(0, time) / QUARTER_HOUR_MS);
    return entryOf(this.offsets, quarter, () => this.offsetAt(quarter * QUARTER_HOUR_MS));
  }

  /** 2026-03-02 14:35 */
  readonly minute = (time: number): string =>
    new Date(time + this.offsetMs(time)).toISOString().slice(0, 16).replace("T", " ");

  /** 2026-03-02 14:00 */
  readonly hour = (time: number): string => `${this.minute(time).slice(0, 13)}:00`;

  /** 2026-03-02 */
  readonly day = (time: number): string => this.minute(time).slice(0, 10);

  /** A week is named by its Monday. */
  readonly week = (time: number): string => {
    const day = this.day(time);
    return addDays(day, -((new Date(day).getUTCDay() + 6) % 7));
  };

  /** 2026-03 */
  readonly month = (time: number): string => this.minute(time).slice(0, 7);

  /**
   * The time at which the zone's clocks show a day, or a day and time such as 2026-03-02T14:35.
   * Where the clocks went back, it is the first of the two. Where they jumped over it, it is moved on by the jump.
   */
  timeOf(local: string): number {
    const shown = Date.parse(local.includes("T") ? `${local}Z` : local);
    const [byOldOffset, byNewOffset] = [shown - this.offsetMs(shown - DAY_MS), shown - this.offsetMs(shown + DAY_MS)];
    return [byOldOffset, byNewOffset].find((time) => time + this.offsetMs(time) === shown) ?? byOldOffset;
  }
}
