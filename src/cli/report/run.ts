import { Detail, type ReadOptions } from "../../model/events.ts";
import { findingsOf } from "../../model/totals.ts";
import { forPosting } from "../../views/kit/posting.ts";
import { reportDocument } from "../../views/report/document.ts";
import { report } from "../../views/report/report.ts";
import { requestsSheet, turnsSheet } from "../../views/report/sheet.ts";
import { turnReport } from "../../views/report/turn.ts";
import { Exit, type Io, screenOf } from "../io.ts";
import { type CostFlags, type FormatFlags, formatOf, type SessionFlags } from "../options.ts";
import { pricerOf } from "../prices.ts";
import { render, warnOf } from "../render.ts";
import { chosenTurn, openSession } from "../session.ts";
import { sessionArguments } from "./argument.ts";

interface Flags extends SessionFlags, FormatFlags, CostFlags {
  turn?: number;
  html?: string;
}

/** How much each form of the report has to read. */
function needsOf(flags: Flags): Pick<ReadOptions, "detail" | "countLines" | "without"> {
  if (flags.html !== undefined) return { detail: Detail.all, countLines: true };
  if (flags.turn !== undefined) return { detail: Detail.tools };
  if (formatOf(flags) !== "json") return { detail: Detail.turns };
  // JSON says how each turn's time divides, which takes every tool call.
  return { detail: Detail.tools, without: { programs: !flags.content, limits: true } };
}

export async function run(io: Io, [name]: string[], flags: Flags): Promise<Exit> {
  const options = { content: flags.content ?? false, price: await pricerOf(flags) };
  const needs = needsOf(flags);
  const opened = await openSession(io, name, { ...flags, ...needs }, needs.detail);
  const session = formatOf(flags) === "markdown" ? forPosting(opened, options.content) : opened;
  const only = flags.turn === undefined ? null : chosenTurn(session, flags.turn);
  const argumentFor = sessionArguments(io, name, session);
  const setting = { screen: screenOf(io, io.stdout), price: options.price, argumentFor };
  if (flags.html !== undefined) {
    await (await import("../page/write.ts")).writePage(io, flags.html, session, options);
  } else {
    await render(io, formatOf(flags), {
      table: () => (only ? turnReport(setting, only) : report(setting, session)),
      json: () => reportDocument(session, options, only),
      sheet: () => (only ? requestsSheet(only, options.price) : turnsSheet(session, options)),
    });
  }
  await warnOf(io, findingsOf(session));
  return Exit.done;
}
