import { GENERAL_LIMIT, type LimitWindow, type RateLimits } from "../../../model/limits.ts";
import type { Time } from "../../../model/source.ts";
import { asNumber, asString, asTime, isObject, type JsonObject, secondsAsTime } from "../../json.ts";

function resetOf(window: JsonObject, readAt: Time): Time {
  const secondsLeft = asNumber(window.resets_in_seconds);
  return secondsLeft === null || readAt === null
    ? secondsAsTime(window.resets_at)
    : asTime(readAt + 1000 * secondsLeft);
}

function windowOf(window: unknown, readAt: Time): LimitWindow | null {
  if (!isObject(window)) return null;
  const usedPercent = asNumber(window.used_percent);
  if (usedPercent === null) return null;
  return { minutes: asNumber(window.window_minutes), usedPercent, resetsAt: resetOf(window, readAt) };
}

/** Codex 0.40 writes `primary_used_percent` where later versions write `primary: { used_percent }`. */
const flat = (used_percent: unknown, window_minutes: unknown) => ({ used_percent, window_minutes });

function windowsOf(limits: JsonObject, readAt: Time): LimitWindow[] {
  const first = windowOf(limits.primary ?? flat(limits.primary_used_percent, limits.primary_window_minutes), readAt);
  const second = windowOf(
    limits.secondary ?? flat(limits.secondary_used_percent, limits.secondary_window_minutes),
    readAt,
  );
  // `filter` would leave room for 17 entries in each array, and a home can hold a million of them.
  if (first && second) return [first, second];
  const only = first ?? second;
  return only ? [only] : [];
}

/** Reads the `rate_limits` of a `token_count`. Shapes are told apart by their keys, since one file can hold several. */
export function decodeLimits(limits: unknown, readAt: Time): RateLimits | null {
  if (!isObject(limits)) return null;
  return {
    limitId: asString(limits.limit_id) ?? GENERAL_LIMIT,
    limitName: asString(limits.limit_name),
    planType: asString(limits.plan_type),
    windows: windowsOf(limits, readAt),
  };
}
