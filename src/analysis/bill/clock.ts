// How far a bill's clock is from the rollouts', as the pairs of a row and a request that belong together show it.

import type { BillRow } from "../../model/bill.ts";
import { firstIndex } from "../../support/collections.ts";
import { HOUR_MS, MINUTE_MS } from "../../support/durations.ts";
import type { RolloutRequest } from "./requests.ts";

/** A gateway may write its local time as if it were UTC. */
export const MOST_OFFSET_MS = 15 * HOUR_MS;

/** One pair alone may be a coincidence, and is believed only for an offset that a running clock can have. */
const MOST_LONE_OFFSET_MS = 5 * MINUTE_MS;

/** Each side writes its times a moment after the fact. */
export const JITTER_MS = 150;

/** The quickest of several requests reaches a gateway, or comes back from it, within this time. */
const MOST_LATENCY_MS = 1000;

/** Clocks drift and are set, so the offset at a time comes from this many pairs on each side of it. */
const NEIGHBOURS = 7;

/** The offsets with which a row lies inside its request, which Codex begins earlier and ends later than a gateway. */
export interface Offsets {
  least: number;
  most: number;
}

export interface Reading extends Offsets {
  at: number;
  byId: boolean;
}

export function readingOf(row: BillRow, { startedAt, endedAt }: RolloutRequest, byId: boolean): Reading[] {
  if (startedAt === null || endedAt === null) return [];
  const [byEnd, byStart] = [(row.endedAt ?? row.at) - endedAt, row.at - startedAt];
  const [least, most] = [Math.min(byEnd, byStart) - row.roundingMs, Math.max(byEnd, byStart) + row.roundingMs];
  return distance({ least, most }, NONE) <= MOST_OFFSET_MS ? [{ at: endedAt, least, most, byId }] : [];
}

const NONE: Offsets = { least: 0, most: 0 };

const distance = (a: Offsets, b: Offsets): number => Math.max(0, a.least - b.most, b.least - a.most);

/** Between the two middle ends of all the ranges lie the offsets that are nearest to them all. */
function middleOf(readings: readonly Reading[]): Offsets {
  const ends = new Float64Array(readings.flatMap(({ least, most }) => [least, most])).sort();
  const [least = 0, most = 0] = ends.subarray(Math.max(0, readings.length - 1));
  if (distance({ least, most }, NONE) <= JITTER_MS) return NONE;
  // A row with one time leaves a range as long as its request. If that time is the request's start, or its end, then
  // that end of the ranges hardly varies, and the offset lies near it.
  const [byEnd, byStart] = [spreadOf(readings.map((one) => one.least)), spreadOf(readings.map((one) => one.most))];
  if (3 * byStart < byEnd) return { least: Math.max(least, most - MOST_LATENCY_MS), most };
  return { least, most: 3 * byEnd < byStart ? Math.min(most, least + MOST_LATENCY_MS) : most };
}

/** The width of the middle half of some values. */
function spreadOf(values: readonly number[]): number {
  const sorted = new Float64Array(values).sort();
  const quarter = sorted.length >> 2;
  return (sorted.at(-1 - quarter) ?? 0) - (sorted[quarter] ?? 0);
}

/** Among a million rows some have a request's counts by chance, but two such pairs do not agree on an offset. */
export function clockOf(readings: readonly Reading[]): (time: number) => Offsets {
  const sorted = readings.toSorted((a, b) => a.at - b.at);
  const around = (all: readonly Reading[], index: number) =>
    all.slice(Math.max(0, index - NEIGHBOURS), index + NEIGHBOURS);
  const confirmed = sorted.filter(
    (one, index) => one.byId || around(sorted, index).some((other) => other !== one && distance(one, other) < 1000),
  );
  const nearest = sorted.toSorted((a, b) => distance(a, NONE) - distance(b, NONE)).slice(0, 1);
  const trusted =
    confirmed.length > 0 ? confirmed : nearest.filter((one) => distance(one, NONE) <= MOST_LONE_OFFSET_MS);
  const known: Offsets[] = [];
  return (time) => {
    const index = firstIndex(trusted.length, (one) => (trusted[one]?.at ?? 0) >= time);
    known[index] ??= middleOf(around(trusted, index));
    return known[index];
  };
}

export const centreOf = ({ least, most }: Offsets): number => (least + most) / 2;
