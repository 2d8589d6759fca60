import type { PlacedTurn } from "../../model/family.ts";
import { TIMELINE_NEEDS, type TimelineNeeds } from "../../model/needs.ts";
import type { Session } from "../../model/session.ts";
import { findingsOf } from "../../model/totals.ts";
import type { Turn } from "../../model/turn.ts";
import type { PlannedSpan } from "../../trace/span.ts";
import { jsonLines } from "../../views/kit/json.ts";
import { traceScreen } from "../../views/trace/screen.ts";
import type { TraceDocument } from "../documents.ts";
import { Exit, type Io, print, screenOf } from "../io.ts";
import type { SessionFlags } from "../options.ts";
import { warnOf } from "../render.ts";
import { sessionArguments } from "../report/argument.ts";
import { chosenTurn, openSession } from "../session.ts";

interface Flags extends SessionFlags {
  turn?: number;
  json?: boolean;
  limit?: number;
  verbose?: boolean;
}

async function printSpans(
  io: Io,
  session: Session<TimelineNeeds>,
  only: readonly PlacedTurn<TimelineNeeds>[] | null,
  { content = false, limit }: Flags,
) {
  const { DEFAULT_SPAN_OPTIONS, planSpans, spansOf } = await import("../../trace/plan.ts");
  function* spans() {
    const scope = { isWanted: (wanted: Turn) => only?.some(({ turn }) => turn === wanted) ?? true };
    for (const plan of planSpans(session.threads, { ...DEFAULT_SPAN_OPTIONS, content }, scope)) yield* spansOf(plan);
  }
  if (!limit) return print(io.stdout, jsonLines({ schemaVersion: 1, spans: spans() } satisfies TraceDocument));
  const first: PlannedSpan[] = [];
  let count = 0;
  for (const span of spans()) if (count++ < limit) first.push(span);
  await print(
    io.stdout,
    jsonLines({ schemaVersion: 1, spans: first, omitted: { spans: count - first.length } } satisfies TraceDocument),
  );
}

export async function run(io: Io, [name]: string[], flags: Flags): Promise<Exit> {
  const session = await openSession(io, name, flags, TIMELINE_NEEDS);
  const { threads } = session;
  const only = flags.turn === undefined ? null : chosenTurn(session, flags.turn);
  if (flags.json) {
    await printSpans(io, session, only, flags);
  } else {
    const limit = flags.verbose || flags.limit === 0 ? Number.POSITIVE_INFINITY : (flags.limit ?? null);
    const request = { threads, only: only?.[0], limit, argumentOf: sessionArguments(io, name, session) };
    await print(io.stdout, traceScreen(screenOf(io, io.stdout), request));
  }
  await warnOf(io, findingsOf(session));
  return Exit.done;
}
