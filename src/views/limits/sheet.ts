import type { WindowUse } from "../../analysis/limits/limits.ts";
import { sum } from "../../model/usage.ts";
import { isoTime } from "../kit/document.ts";
import { type Sheet, sheet, usageFields } from "../kit/sheet.ts";

export const limitsSheet = (windows: readonly WindowUse[]): Sheet =>
  sheet(windows, {
    limit_id: ({ limitId }) => limitId,
    minutes: ({ minutes }) => minutes,
    resets_at: ({ resetsAt }) => isoTime(resetsAt),
    first_at: ({ firstAt }) => isoTime(firstAt),
    last_at: ({ lastAt }) => isoTime(lastAt),
    first_percent: ({ firstPercent }) => firstPercent,
    last_percent: ({ lastPercent }) => lastPercent,
    idle_points: ({ rises }) => Number(sum(rises, ({ from, to, afterIdle }) => (afterIdle ? to - from : 0)).toFixed(2)),
    sessions: ({ sessions }) => sessions.length,
    ...usageFields<WindowUse>(),
  });
