import { isoTime } from "../kit/document.ts";
import { costFields, type Sheet, sheet, usageFields } from "../kit/sheet.ts";
import type { SessionList } from "./list.ts";

export function sessionsSheet({ by, rows, shown, priced, titles }: SessionList): Sheet {
  return sheet(rows.slice(0, shown), {
    [by]: ({ key }) => key,
    last_active: ({ lastActiveAt }) => isoTime(lastActiveAt || null),
    sessions: ({ sessions }) => sessions,
    threads: ({ threads }) => threads,
    ...usageFields(),
    counter_differs: ({ counterDiffers }) => counterDiffers,
    ...costFields(priced),
    ...(titles && { title: ({ key }) => titles.get(key) ?? null }),
  });
}
