import { bothWindows, GENERAL_LIMIT, type LimitWindow, type RateLimits } from "../../../model/limits.ts";
import type { Time } from "../../../model/source.ts";
import { asNumber, asObject, asString, asTime, isObject, type JsonObject, secondsAsTime } from "../../json.ts";

export function limitWindow(usedPercent: number, minutes: number | null, resetSeconds: unknown): LimitWindow {
  return { minutes, usedPercent, resetsAt: secondsAsTime(resetSeconds) };
}

function windowOf(window: unknown, readAt: Time): LimitWindow | null {
  if (!isObject(window)) return null;
  const usedPercent = asNumber(window.used_percent);
  if (usedPercent === null) return null;
  const read = limitWindow(usedPercent, asNumber(window.window_minutes), window.resets_at);
  const secondsLeft = asNumber(window.resets_in_seconds);
  if (secondsLeft !== null && readAt !== null) read.resetsAt = asTime(readAt + 1000 * secondsLeft);
  return read;
}

/** Codex 0.40 writes `primary_used_percent` where later versions write `primary: { used_percent }`. */
const flat = (used_percent: unknown, window_minutes: unknown) => ({ used_percent, window_minutes });

function windowsOf(limits: JsonObject, readAt: Time): LimitWindow[] {
  const first = windowOf(limits.primary ?? flat(limits.primary_used_percent, limits.primary_window_minutes), readAt);
  const second = windowOf(
    limits.secondary ?? flat(limits.secondary_used_percent, limits.secondary_window_minutes),
    readAt,
  );
  return bothWindows(first, second);
}

/** The balance is a decimal, written as text. */
function balanceOf({ balance, unlimited }: JsonObject): number | null {
  return unlimited === true ? null : asNumber(typeof balance === "string" ? Number.parseFloat(balance) : balance);
}

/** Reads the `rate_limits` of a `token_count`. Shapes are told apart by their keys, since one file can hold several. */
export function decodeLimits(limits: unknown, readAt: Time): RateLimits | null {
  if (!isObject(limits)) return null;
  return {
    limitId: asString(limits.limit_id) ?? GENERAL_LIMIT,
    limitName: asString(limits.limit_name),
    planType: asString(limits.plan_type),
    credits: balanceOf(asObject(limits.credits)),
    windows: windowsOf(limits, readAt),
  };
}
