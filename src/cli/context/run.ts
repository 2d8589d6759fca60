import { analyseContext } from "../../analysis/context/context.ts";
import { Detail } from "../../model/events.ts";
import { findingsOf } from "../../model/totals.ts";
import { contextDocument } from "../../views/context/document.ts";
import { categoriesSheet } from "../../views/context/sheet.ts";
import { contextReport } from "../../views/context/table.ts";
import { Exit, type Io, screenOf } from "../io.ts";
import { type CostFlags, type FormatFlags, formatOf, type SessionFlags } from "../options.ts";
import { pricerOf } from "../prices.ts";
import { render, warnOf } from "../render.ts";
import { chosenTurn, openSession } from "../session.ts";

interface Flags extends SessionFlags, FormatFlags, CostFlags {
  turn?: number;
  limit?: number;
}

const ROWS = 8;

export async function run(io: Io, [name]: string[], flags: Flags): Promise<Exit> {
  const price = await pricerOf(flags);
  // Labels are short and are always kept, so the longer texts of `--content` need not be.
  const session = await openSession(io, name, { ...flags, content: false }, Detail.items);
  const [only] = flags.turn === undefined ? [] : chosenTurn(session, flags.turn);
  const analyses = only
    ? [analyseContext(only.thread, only.turn)]
    : session.threads.map((thread) => analyseContext(thread));
  const limit = (flags.limit ?? ROWS) || Number.POSITIVE_INFINITY;
  await render(io, formatOf(flags), {
    table: () => contextReport({ screen: screenOf(io, io.stdout), price, limit }, analyses),
    json: () => contextDocument(analyses, findingsOf(session), { content: flags.content ?? false, price }),
    sheet: () => categoriesSheet(analyses),
  });
  await warnOf(io, findingsOf(session));
  return Exit.done;
}
