import type { PlacedTurn } from "../../model/family.ts";
import { TIMELINE_NEEDS, type TimelineNeeds } from "../../model/needs.ts";
import type { Session } from "../../model/session.ts";
import { findingsOf } from "../../model/totals.ts";
import type { Turn } from "../../model/turn.ts";
import { jsonLines } from "../../views/kit/json.ts";
import { timelinesOf } from "../../views/trace/rows.ts";
import { waterfall } from "../../views/trace/waterfall.ts";
import { Exit, type Io, print, screenOf } from "../io.ts";
import type { SessionFlags } from "../options.ts";
import { warnOf } from "../render.ts";
import { sessionArguments } from "../report/argument.ts";
import { chosenTurn, openSession } from "../session.ts";

interface Flags extends SessionFlags {
  turn?: number;
  json?: boolean;
}

async function printSpans(
  io: Io,
  session: Session<TimelineNeeds>,
  only: readonly PlacedTurn<TimelineNeeds>[] | null,
  content: boolean,
) {
  const { DEFAULT_SPAN_OPTIONS, planSpans, spansOf } = await import("../../trace/plan.ts");
  function* spans() {
    const scope = { isWanted: (wanted: Turn) => only?.some(({ turn }) => turn === wanted) ?? true };
    for (const plan of planSpans(session.threads, { ...DEFAULT_SPAN_OPTIONS, content }, scope)) yield* spansOf(plan);
  }
  await print(io.stdout, jsonLines({ schemaVersion: 1, spans: spans() }));
}

export async function run(io: Io, [name]: string[], flags: Flags): Promise<Exit> {
  const session = await openSession(io, name, flags, TIMELINE_NEEDS);
  const { threads } = session;
  const only = flags.turn === undefined ? null : chosenTurn(session, flags.turn);
  if (flags.json) {
    await printSpans(io, session, only, flags.content ?? false);
  } else {
    const argument = threads[0] ? sessionArguments(io, name, session)(threads[0]) : "SESSION";
    await print(io.stdout, waterfall(screenOf(io, io.stdout), threads, timelinesOf(threads, only?.[0]), argument));
  }
  await warnOf(io, findingsOf(session));
  return Exit.done;
}
