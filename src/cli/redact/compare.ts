import { isDeepStrictEqual } from "node:util";
import type { Session } from "../../model/session.ts";
import { findingsOf, requestsOf } from "../../model/totals.ts";
import type { Turn } from "../../model/turn.ts";

const turnsOf = ({ threads }: Session): Turn[] => threads.flatMap((thread) => thread.turns);

/** What a copy is sent for. None of it holds a name, since names differ in the copy. */
const ASPECTS: Record<string, (session: Session) => unknown> = {
  usage: (session) => requestsOf(turnsOf(session)).map(({ phase, usage, source }) => [phase, usage, source.line]),
  turns: (session) =>
    turnsOf(session).map(({ kind, status, requests, origin }) => [kind, status, requests.length, origin?.turn.index]),
  "running totals": ({ threads }) =>
    threads.map(({ counter }) => [counter?.finalTotal, counter?.steps.map(({ cause, inTotal }) => [cause, inTotal])]),
  findings: (session) =>
    findingsOf(session)
      .map(({ code, source }) => `${code} ${source.line}`)
      .sort(),
};

/** The aspects in which the copy tells another story than the original. */
export function differences(original: Session, copy: Session): string[] {
  return Object.entries(ASPECTS).flatMap(([name, of]) => (isDeepStrictEqual(of(original), of(copy)) ? [] : name));
}
