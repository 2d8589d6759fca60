import type { CachedPart, MissCause, SetupKind } from "../../../model/history.ts";
import type { Request } from "../../../model/request.ts";
import { HOUR_MS, MINUTE_MS } from "../../../support/durations.ts";

/** With a ChatGPT sign-in, one in four requests misses the cache after this pause, whatever the model. After an hour nearly all do. */
export const SIGN_IN_PAUSE_MS = 5 * MINUTE_MS;

const GPT_VERSION = /^(?:openai[/.])?gpt-(\d+)(?:\.(\d+))?/;
const O_SERIES = /^(?:openai[/.])?(?:o\d|codex-mini)/;

/** 506 for gpt-5.6, and null for a model of another series. */
function gptVersion(model: string | null): number | null {
  const [, major, minor = "0"] = GPT_VERSION.exec(model ?? "") ?? [];
  return major === undefined ? null : 100 * Number(major) + Number(minor);
}

/**
 * How long OpenAI documents that its API keeps an unused prompt cached, or null for a model that it says nothing of.
 *
 * - From gpt-5.6 on, `prompt_cache_options.ttl` promises 30 minutes by default.
 * - gpt-5.5 has only `prompt_cache_retention: "24h"`.
 * - Earlier models can also use `in_memory`, which lasts an hour at most. A rollout does not say which was in force.
 */
export function cacheLifetimeMs(model: string | null): number | null {
  const version = gptVersion(model);
  if (version === null) return O_SERIES.test(model ?? "") ? 60 * MINUTE_MS : null;
  if (version === 505) return 24 * 60 * MINUTE_MS;
  return (version > 505 ? 30 : 60) * MINUTE_MS;
}

/** From gpt-6.1 on, Codex appends a new effort to the history, and the start of the request stays as it was. */
const appendsEffort = (model: string | null): boolean => (gptVersion(model) ?? 0) >= 601;

/** What the file shows between one recorded request and the next. */
export interface Between {
  installed: boolean;
  /** A rollback or a rewind took the end of the history away. */
  cut: boolean;
  prompted: boolean;
  resumed: boolean;
  effortAppended: boolean;
  changed: SetupKind | null;
}

export interface MissEvidence extends Between {
  request: Request;
  /** Null for a fork's first request. */
  previous: Request | null;
  cachedUpTo: CachedPart;
  pauseMs: number | null;
  endsAtReasoning: boolean;
  shrank: boolean;
  signedIn: boolean;
}

/** A setting that was not known before cannot be said to have changed. */
const differs = (before: string | null, now: string | null): boolean => before !== null && now !== before;

/** The first explanation that fits both the file and the place where the cached part ends. */
export function causeOf(evidence: MissEvidence): MissCause {
  const { request, previous, cachedUpTo, pauseMs } = evidence;
  if (evidence.installed || request.phase === "compact") return "compaction";
  if (!previous) return "fork";
  const [before, now] = [previous.settings, request.settings];
  // A cache that held past the instructions had not expired, and had met no change at the start of the request.
  const heldPastStart = cachedUpTo.part === "turn" || cachedUpTo.part === "compaction";
  const idleMs = pauseMs ?? 0;
  const lifetimeMs = evidence.signedIn ? HOUR_MS : (cacheLifetimeMs(now.model) ?? Number.POSITIVE_INFINITY);
  // Once the cache has expired, no change can lose it.
  if (!heldPastStart && idleMs > lifetimeMs) return "pause";
  if (differs(before.model, now.model)) return "model-change";
  if (evidence.endsAtReasoning) return "reasoning-dropped";
  // No effort means the model's default, so here a change from none counts.
  const keptEffort = evidence.effortAppended || appendsEffort(now.model);
  if (before.model !== null && now.effort !== before.effort && !keptEffort) return "effort-change";
  if (evidence.signedIn && idleMs >= SIGN_IN_PAUSE_MS) return "pause";
  if (evidence.shrank) return "history-shrank";
  const changed = evidence.changed ?? (differs(before.serviceTier, now.serviceTier) ? "settings" : null);
  if (changed && !heldPastStart) return `${changed}-change`;
  return evidence.resumed ? "resume" : "no-change";
}
