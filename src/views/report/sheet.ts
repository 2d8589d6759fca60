import { costOf, type Pricer } from "../../analysis/cost/cost.ts";
import { contextLeft } from "../../model/context-window.ts";
import { type PlacedTurn, placedTurns } from "../../model/family.ts";
import type { Session } from "../../model/session.ts";
import { durationMs, modelsOf, totalsOf } from "../../model/totals.ts";
import { isoTime, type ReportOptions } from "../kit/document.ts";
import { costFields, type Sheet, sheet, tokenFields, usageFields } from "../kit/sheet.ts";

export function turnsSheet(session: Session, { content, price }: ReportOptions): Sheet {
  const rows = placedTurns(session.threads).map((placed) => ({
    ...placed,
    totals: totalsOf(placed.turn.requests),
    cost: price && costOf(placed.turn.requests, price),
  }));
  return sheet(rows, {
    thread_id: ({ thread }) => thread.id,
    relation: ({ thread }) => thread.relation,
    turn: ({ turn }) => turn.index,
    status: ({ turn }) => turn.status,
    rolled_back: ({ turn }) => turn.rolledBack,
    model: ({ turn }) => modelsOf(turn.requests).join(" "),
    started_at: ({ turn }) => isoTime(turn.startedAt),
    duration_ms: ({ turn }) => durationMs(turn),
    ...usageFields(),
    compactions: ({ turn }) => turn.compactions.length + turn.newWindows.length,
    context_left_percent: ({ turn }) => contextLeft(turn.context),
    notices: ({ turn }) => (turn.noticeCoverage === "none" ? null : turn.notices.length),
    ...costFields(price !== null),
    ...(content && { prompt: ({ turn }) => turn.prompt }),
  });
}

export function requestsSheet(turns: readonly PlacedTurn<"calls">[], price: Pricer | null): Sheet {
  const rows = turns.flatMap(({ thread, turn }) =>
    turn.requests.map((request, index) => ({
      thread,
      turn,
      request,
      index,
      totals: totalsOf([request]),
      cost: price && costOf([request], price),
    })),
  );
  return sheet(rows, {
    thread_id: ({ thread }) => thread.id,
    turn: ({ turn }) => turn.index,
    request: ({ index }) => index + 1,
    phase: ({ request }) => request.phase,
    model: ({ request }) => request.settings.model,
    line: ({ request }) => request.source.line,
    duration_ms: ({ request }) => durationMs(request),
    ...tokenFields(),
    tool_calls: ({ thread, request }) =>
      thread.calls
        .of(request)
        .map((call) => call.name)
        .join(" "),
    ...costFields(price !== null),
  });
}
