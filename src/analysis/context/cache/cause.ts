import type { CachedPart, MissCause, SetupKind } from "../../../model/history.ts";
import type { Request } from "../../../model/request.ts";
import { cacheLifetimeMs } from "./lifetime.ts";

/** What the file shows between one recorded request and the next. */
export interface Between {
  installed: boolean;
  /** A rollback or a rewind took the end of the history away. */
  cut: boolean;
  prompted: boolean;
  resumed: boolean;
  changed: SetupKind | null;
}

export interface Evidence extends Between {
  request: Request;
  /** Null for a fork's first request. */
  previous: Request | null;
  cachedUpTo: CachedPart;
  pauseMs: number | null;
  endsAtReasoning: boolean;
  shrank: boolean;
}

/** A setting that was not known before cannot be said to have changed. */
const differs = (before: string | null, now: string | null): boolean => before !== null && now !== before;

/** The first explanation that fits both the file and the place where the cached part ends. */
export function causeOf(evidence: Evidence): MissCause {
  const { request, previous, cachedUpTo, pauseMs } = evidence;
  if (evidence.installed || request.phase === "compact") return "compaction";
  if (!previous) return "fork";
  const [before, now] = [previous.settings, request.settings];
  if (differs(before.model, now.model)) return "model-change";
  if (evidence.endsAtReasoning) return "reasoning-dropped";
  // No effort means the model's default, so here a change from none counts.
  if (before.model !== null && now.effort !== before.effort) return "effort-change";

  // A cache that held past the instructions had not expired, and had met no change at the start of the request.
  const heldPastStart = cachedUpTo.part === "turn" || cachedUpTo.part === "compaction";
  if (!heldPastStart && (pauseMs ?? 0) > (cacheLifetimeMs(now.model) ?? Number.POSITIVE_INFINITY)) return "pause";
  if (evidence.shrank) return "history-shrank";
  const changed = evidence.changed ?? (differs(before.serviceTier, now.serviceTier) ? "settings" : null);
  if (changed && !heldPastStart) return `${changed}-change`;
  return evidence.resumed ? "resume" : "no-change";
}
