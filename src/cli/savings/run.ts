import { createPricer } from "../../analysis/cost/prices.ts";
import { type Change, parseChange } from "../../analysis/savings/changes/changes.ts";
import { savingsOf } from "../../analysis/savings/savings.ts";
import { configOf } from "../../codex/config.ts";
import { codexHome } from "../../session/find.ts";
import type { Selector } from "../../session/select.ts";
import { InspectError } from "../../support/errors.ts";
import { savingsDocument } from "../../views/savings/document.ts";
import { savingsMarkdown, savingsReport, savingsSheet } from "../../views/savings/table.ts";
import { Exit, type Io, screenOf, UsageError } from "../io.ts";
import { type CostFlags, type FormatFlags, formatOf } from "../options.ts";
import { pricerOf } from "../prices.ts";
import { render, warnOf } from "../render.ts";
import type { SelectorFlags } from "../selector.ts";
import { openSelection } from "../session.ts";
import { workIn } from "./task.ts";

interface Flags extends SelectorFlags, FormatFlags, CostFlags {
  try?: string[];
  limit?: number;
  cache: boolean;
}

/** So many fit one screen. */
const TABLE_ENTRIES = 4;

function triesOf(texts: readonly string[]): Change[] {
  try {
    const tries = texts.map(parseChange);
    const twice = tries.find(({ kind }, index) => tries.findIndex((other) => other.kind === kind) < index);
    if (twice) throw new InspectError(`${twice.kind.key} is given twice, and all changes are replayed together`);
    return tries;
  } catch (error) {
    throw error instanceof InspectError ? new UsageError(`--try: ${error.message}`) : error;
  }
}

function periodInWords({ period, calendar }: Selector): string | null {
  const [from, to] = [period.from, period.to].map(
    (time) => Number.isFinite(time) && calendar.minute(time).replace(" 00:00", ""),
  );
  if (from && to) return `from ${from} to ${to}`;
  return from ? `since ${from}` : to ? `before ${to}` : null;
}

export async function run(io: Io, names: string[], given: Flags): Promise<Exit> {
  const tries = triesOf(given.try ?? []);
  const isDefault = names.length === 0 && given.since === undefined && given.until === undefined;
  const flags = isDefault ? { ...given, since: "7d" } : given;
  const pricer = (await pricerOf(flags)) ?? createPricer(new Map());
  const selection = openSelection(io, names, { ...flags, captures: false });
  const { families, findings } = await workIn(selection);
  const { selector, folders } = selection;
  const configured = configOf(folders?.[0] ?? codexHome(io.env));
  const savings = savingsOf(families, { period: selector.period, pricer, tries, configured });

  const document = savingsDocument(savings, findings);
  const format = formatOf(flags);
  const limit = (flags.limit ?? (format === "table" && tries.length === 0 ? TABLE_ENTRIES : 0)) || Infinity;
  const view = { document, period: periodInWords(selector), isTrying: tries.length > 0, limit };
  await render(io, format, {
    table: () => savingsReport(screenOf(io, io.stdout), view),
    json: () => document,
    sheet: () => savingsSheet(document),
    markdown: () => savingsMarkdown(view),
  });
  await warnOf(io, findings);
  return Exit.done;
}
