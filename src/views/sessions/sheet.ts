import type { Grouping, SessionRow } from "../../analysis/sessions/sessions.ts";
import { isoTime } from "../kit/document.ts";
import { costFields, type Sheet, sheet, usageFields } from "../kit/sheet.ts";

export function sessionsSheet(
  rows: readonly SessionRow[],
  by: Grouping,
  titleOf: ((row: SessionRow) => string | null) | null,
  priced: boolean,
): Sheet {
  return sheet(rows, {
    [by]: ({ key }) => key,
    last_active: ({ lastActiveAt }) => isoTime(lastActiveAt || null),
    sessions: ({ sessions }) => sessions,
    threads: ({ threads }) => threads,
    ...usageFields(),
    counter_differs: ({ counterDiffers }) => counterDiffers,
    ...costFields(priced),
    ...(titleOf && by === "session" && { title: titleOf }),
  });
}
