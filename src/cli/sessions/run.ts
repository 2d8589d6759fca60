import { Calendar } from "../../analysis/sessions/calendar.ts";
import { type Grouping, type Order, type SessionRow, sessionRows } from "../../analysis/sessions/sessions.ts";
import { Catalog } from "../../codex/files/catalog.ts";
import { statOf } from "../../codex/files/home.ts";
import { readTitles } from "../../codex/files/titles.ts";
import { codexHome } from "../../session/folders.ts";
import { homeCatalog } from "../../session/locate.ts";
import { survey } from "../../session/survey.ts";
import { InspectError } from "../../support/errors.ts";
import { sessionsDocument } from "../../views/sessions/document.ts";
import { sessionsSheet } from "../../views/sessions/sheet.ts";
import type { SessionList } from "../../views/sessions/table.ts";
import { Exit, type Io, say, screenOf, UsageError } from "../io.ts";
import { type CostFlags, type FormatFlags, formatOf } from "../options.ts";
import { priceListOf } from "../prices.ts";
import { withProgress } from "../progress.ts";
import { render, warnOf } from "../render.ts";

interface Flags extends FormatFlags, CostFlags {
  by: Grouping;
  since?: string;
  until?: string;
  timezone?: string;
  sort?: Order;
  limit?: number;
  content?: boolean;
}

const TABLE_ROWS = 20;
const DAY_MS = 86_400_000;

function daysIn(timeZone: string | undefined): (time: number) => string {
  try {
    return new Calendar(timeZone).day;
  } catch {
    throw new UsageError(`--timezone takes a name such as UTC or Europe/Paris, not ${timeZone}`);
  }
}

function parseDay(flag: string, text: string | undefined, today: string): string | undefined {
  if (text === undefined) return undefined;
  const daysAgo = text === "today" ? "0" : text === "yesterday" ? "1" : /^(\d{1,4})d$/.exec(text)?.[1];
  const written = /^(\d{4})-?(\d\d)-?(\d\d)$/.exec(text)?.slice(1).join("-");
  const time = daysAgo ? Date.parse(today) - Number(daysAgo) * DAY_MS : Date.parse(written ?? "");
  const day = Number.isNaN(time) ? null : new Date(time).toISOString().slice(0, 10);
  if (!day || (written && day !== written))
    throw new UsageError(`${flag} takes a day as YYYY-MM-DD, today, yesterday or 7d, not ${text}`);
  return day;
}

function catalogOf(folder: string): Catalog {
  const stats = statOf(folder);
  if (!stats?.isDirectory())
    throw new InspectError(
      stats ? `${folder} is no folder; \`inspect ${folder}\` reads one file` : `cannot read ${folder}: no such folder`,
    );
  return Catalog.of([{ folder, deep: true }]);
}

export async function run(io: Io, [given]: string[], flags: Flags): Promise<Exit> {
  const { by, timezone: timeZone } = flags;
  const dayOf = daysIn(timeZone);
  const [since, until] = [
    parseDay("--since", flags.since, dayOf(Date.now())),
    parseDay("--until", flags.until, dayOf(Date.now())),
  ];
  if (since && until && since > until) throw new UsageError(`--since ${since} is after --until ${until}`);
  const prices = await priceListOf({ ...flags, cost: flags.cost || flags.sort === "cost" });
  const folder = given ?? codexHome(io.env);
  const catalog = given === undefined ? homeCatalog(folder) : catalogOf(folder);
  const { threads, findings } = await withProgress(io, "Reading", (progress) =>
    survey(catalog, { timeZone, prices }, progress),
  );
  if (threads.length === 0) {
    await warnOf(io, findings);
    throw new InspectError(`no rollout found in ${folder}`);
  }

  const format = formatOf(flags);
  const rows = sessionRows(threads, { by, since, until, dayOf, sort: flags.sort ?? (by === "day" ? "key" : "total") });
  const shown = (flags.limit ?? (format === "table" && by !== "day" ? TABLE_ROWS : 0)) || rows.length;
  const titles = await readTitles(folder);
  const titleOf = ({ root }: SessionRow) =>
    root && (titles.get(root.id) ?? root.firstPrompt ?? (root.relation === "root" ? null : `(${root.relation})`));
  const list: SessionList = { by, rows, shown, priced: prices !== null, findings, titleOf, dayOf };
  await render(io, format, {
    table: async () => (await import("../../views/sessions/table.ts")).sessionsReport(screenOf(io, io.stdout), list),
    json: () => sessionsDocument(list, flags.content ?? false),
    sheet: () => sessionsSheet(rows.slice(0, shown), by, flags.content ? titleOf : null, list.priced),
  });
  if ((format === "csv" || format === "markdown") && shown < rows.length)
    say(io, `${rows.length - shown} more rows are left out by --limit.`);
  await warnOf(io, findings);
  return Exit.done;
}
