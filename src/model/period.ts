import type { Request } from "./request.ts";
import type { Time } from "./source.ts";
import type { Thread } from "./thread.ts";
import type { Turn } from "./turn.ts";

/** From `from` up to, but not including, `to`, in milliseconds since 1970. An open end is infinite. */
export interface Period {
  readonly from: number;
  readonly to: number;
}

export const ALL_TIME: Period = { from: Number.NEGATIVE_INFINITY, to: Number.POSITIVE_INFINITY };

export const isBounded = ({ from, to }: Period): boolean => Number.isFinite(from) || Number.isFinite(to);

/** Something whose time is unknown lies only in the period that has no bounds. */
export function inPeriod(period: Period, time: Time): boolean {
  return time === null ? !isBounded(period) : period.from <= time && time < period.to;
}

type Dated = Pick<Thread, "createdAt">;

/** Usage belongs to the moment when its request ended. The oldest files give only the time of the thread. */
export const timeOfRequest = ({ endedAt }: Pick<Request, "endedAt">, thread: Dated): Time =>
  endedAt ?? thread.createdAt;

export const requestInPeriod = (period: Period, request: Pick<Request, "endedAt">, thread: Dated): boolean =>
  inPeriod(period, timeOfRequest(request, thread));

/** A turn lies in a period if one of its requests does. A turn that made no request lies where it began. */
const momentsOfTurn = ({ requests, startedAt }: Turn, thread: Dated): Time[] =>
  requests.length === 0 ? [startedAt ?? thread.createdAt] : requests.map((request) => timeOfRequest(request, thread));

export const turnInPeriod = (period: Period, turn: Turn, thread: Dated): boolean =>
  momentsOfTurn(turn, thread).some((time) => inPeriod(period, time));

/** A thread lies in a period if one of these times does. */
export function momentsOf(thread: Thread): Time[] {
  const times = [thread.createdAt];
  for (const turn of thread.turns) for (const time of momentsOfTurn(turn, thread)) times.push(time);
  return times;
}

export const threadInPeriod = (period: Period, thread: Thread): boolean =>
  momentsOf(thread).some((time) => inPeriod(period, time));
