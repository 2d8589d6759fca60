import { type Grouping, isByTime, type Order } from "../../analysis/sessions/groupings.ts";
import { sessionRows, warningsIn } from "../../analysis/sessions/sessions.ts";
import { titlesOf } from "../../session/titles.ts";
import { sessionsDocument } from "../../views/sessions/document.ts";
import type { SessionList } from "../../views/sessions/list.ts";
import { sessionsSheet } from "../../views/sessions/sheet.ts";
import { Exit, type Io, say, screenOf } from "../io.ts";
import { type CostFlags, type FormatFlags, formatOf } from "../options.ts";
import { pricerOf } from "../prices.ts";
import { render, warnOf } from "../render.ts";
import { selectorOf } from "../selector.ts";
import { openSurvey, type SurveyFlags } from "./survey.ts";

interface Flags extends SurveyFlags, FormatFlags, CostFlags {
  by: Grouping;
  sort?: Order;
  limit?: number;
  content?: boolean;
}

const TABLE_ROWS = 20;

export async function run(io: Io, names: string[], flags: Flags): Promise<Exit> {
  const { by, sort = isByTime(by) ? "key" : "total" } = flags;
  const selector = selectorOf(flags);
  const { period, calendar } = selector;
  const price = await pricerOf({ ...flags, cost: flags.cost || sort === "cost" });
  const survey = await openSurvey(io, names, flags, selector);
  const families = survey.families.filter(({ matches }) => matches);

  const format = formatOf(flags);
  const rows = sessionRows(families, { by, sort, period, calendar, price });
  const shown = (flags.limit ?? (format === "table" && !isByTime(by) ? TABLE_ROWS : 0)) || rows.length;
  const roots = rows.slice(0, shown).flatMap(({ root }) => root ?? []);
  const list: SessionList = {
    by,
    rows,
    shown,
    calendar,
    period,
    priced: price !== null,
    findings: [...survey.findings, ...warningsIn(families, period)],
    titles: by === "session" && (flags.content || format === "table") ? await titlesOf(roots, survey.folders) : null,
  };
  await render(io, format, {
    table: async () => (await import("../../views/sessions/table.ts")).sessionsReport(screenOf(io, io.stdout), list),
    json: () => sessionsDocument(list),
    sheet: () => sessionsSheet(list),
  });
  if ((format === "csv" || format === "markdown") && shown < rows.length)
    say(io, `${rows.length - shown} more rows are left out by --limit.`);
  await warnOf(io, list.findings);
  return Exit.done;
}
