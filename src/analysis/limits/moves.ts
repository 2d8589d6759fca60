import type { Source, Time } from "../../model/source.ts";
import type { Thread } from "../../model/thread.ts";
import { byTime, type PlacedReading, placeReadings } from "./activity.ts";
import { type ObservedWindow, observedWindows } from "./windows.ts";

/**
 * How far one window of a limit moved between the first and the last reading of a session. The percentages
 * are the whole account's, so whatever else ran at the time moved them too.
 */
export interface LimitMove {
  limitId: string;
  limitName: string | null;
  minutes: number | null;
  resetsAt: Time;
  firstPercent: number;
  lastPercent: number;
  /** Every reading, oldest first. */
  points: readonly { at: number; percent: number }[];
  /** The first line that shows `lastPercent`. */
  source: Source;
}

function moveOf(window: ObservedWindow): LimitMove {
  const { limitId, limitName, minutes, resetsAt, firstPercent, lastPercent, points, peak } = window;
  return { limitId, limitName, minutes, resetsAt, firstPercent, lastPercent, points, source: peak.reading.source };
}

function readingsOf({ id, limits, turns }: Thread): PlacedReading[] {
  if (limits.length === 0) return [];
  const requests = turns.flatMap(({ index: turn, requests }) =>
    requests.map(({ startedAt, endedAt, limitId }) => ({ startedAt, endedAt, limitId, turn })),
  );
  return placeReadings(id, limits, requests).readings;
}

/** One entry for each window that the threads saw, oldest first. A limit that was reset meanwhile has several. */
export const limitMoves = (threads: readonly Thread[]): LimitMove[] =>
  observedWindows(threads.flatMap(readingsOf).sort(byTime)).map(moveOf);
