import type { Period } from "../../../model/period.ts";
import { HOUR_MS } from "../../../support/durations.ts";
import { Calendar } from "../../sessions/calendar.ts";

/** The same days as a period, as they fall in another time zone. */
export interface ZonedPeriod {
  name: string;
  period: Period;
}

/** The offsets from UTC that clocks show somewhere, in hours. */
const WHOLE_HOURS = Array.from({ length: 27 }, (_, index) => index - 12);
const PART_HOURS = [-9.5, -3.5, -2.5, 3.5, 4.5, 5.5, 5.75, 6.5, 8.75, 9.5, 10.5, 12.75, 13.75];

/** No day begins further than this from the same day elsewhere. */
const MOST_SHIFT_MS = 26 * HOUR_MS;

/** The period with all that belongs to its days in any time zone. */
export const widened = ({ from, to }: Period): Period => ({ from: from - MOST_SHIFT_MS, to: to + MOST_SHIFT_MS });

/** `startOf` gives the time at which a day begins in the zone. Only a period of whole days can be moved. */
function moved(period: Period, calendar: Calendar, name: string, startOf: (day: string) => number): ZonedPeriod[] {
  const bounds = [period.from, period.to].filter(Number.isFinite);
  if (!bounds.every((bound) => calendar.timeOf(calendar.day(bound)) === bound)) return [];
  const move = (bound: number) => (Number.isFinite(bound) ? startOf(calendar.day(bound)) : bound);
  const [from, to] = [move(period.from), move(period.to)];
  return from === period.from && to === period.to ? [] : [{ name, period: { from, to } }];
}

/** The zones that another tool is likely to use: UTC, and this machine's where `--timezone` names another. */
export function likelyZones(period: Period, calendar: Calendar): ZonedPeriod[] {
  const machine = new Calendar();
  const [utc] = moved(period, calendar, "UTC", Date.parse);
  const local = moved(period, calendar, Intl.DateTimeFormat().resolvedOptions().timeZone, (day) => machine.timeOf(day));
  return [...(utc ? [utc] : []), ...local.filter(({ name }) => name !== "UTC")];
}

function offsetName(hours: number): string {
  const clock = new Date(Math.abs(hours) * HOUR_MS).toISOString().slice(11, 16);
  return `UTC${hours < 0 ? "-" : "+"}${clock}`;
}

/** Every zone, by its offset. Whole hours come first, and among them those nearest to UTC. */
export function allZones(period: Period, calendar: Calendar): ZonedPeriod[] {
  return [...WHOLE_HOURS.toSorted((a, b) => Math.abs(a) - Math.abs(b)), ...PART_HOURS].flatMap((hours) =>
    moved(period, calendar, offsetName(hours), (day) => Date.parse(day) - hours * HOUR_MS),
  );
}
