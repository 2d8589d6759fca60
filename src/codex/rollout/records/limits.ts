import { GENERAL_LIMIT, type LimitWindow, type RateLimits } from "../../../model/limits.ts";
import type { Time } from "../../../model/source.ts";
import { asNumber, asObject, asString, asTime, isObject, type JsonObject, secondsAsTime } from "../../json.ts";

function resetOf(window: JsonObject, readAt: Time): Time {
  const secondsLeft = asNumber(window.resets_in_seconds);
  return secondsLeft === null || readAt === null
    ? secondsAsTime(window.resets_at)
    : asTime(readAt + 1000 * secondsLeft);
}

/** Codex 0.40 writes `primary_used_percent` where later versions write `primary: { used_percent }`. */
function windowOf(limits: JsonObject, name: "primary" | "secondary", readAt: Time): LimitWindow | null {
  const window = asObject(limits[name]);
  const usedPercent = asNumber(window.used_percent ?? limits[`${name}_used_percent`]);
  if (usedPercent === null) return null;
  const minutes = asNumber(window.window_minutes ?? limits[`${name}_window_minutes`]);
  return { minutes, usedPercent, resetsAt: resetOf(window, readAt) };
}

/** Reads the `rate_limits` of a `token_count`. Shapes are told apart by their keys, since one file can hold several. */
export function decodeLimits(limits: unknown, readAt: Time): RateLimits | null {
  if (!isObject(limits)) return null;
  return {
    limitId: asString(limits.limit_id) ?? GENERAL_LIMIT,
    limitName: asString(limits.limit_name),
    planType: asString(limits.plan_type),
    windows: [windowOf(limits, "primary", readAt), windowOf(limits, "secondary", readAt)].filter((w) => w !== null),
  };
}
