import { ALL_NEEDS, type Need, TIMELINE_NEEDS } from "../../model/needs.ts";
import type { Session } from "../../model/session.ts";
import { findingsOf } from "../../model/totals.ts";
import { wholeSession } from "../../session/session.ts";
import { forPosting } from "../../views/kit/posting.ts";
import { reportDocument } from "../../views/report/document.ts";
import { report } from "../../views/report/report.ts";
import { requestsSheet, turnsSheet } from "../../views/report/sheet.ts";
import { turnReport } from "../../views/report/turn.ts";
import { Exit, type Io, print, screenOf } from "../io.ts";
import { type CostFlags, type FormatFlags, formatOf, type SessionFlags } from "../options.ts";
import { pricerOf } from "../prices.ts";
import { render, warnOf } from "../render.ts";
import { chosenTurn, openSelection } from "../session.ts";
import { sessionArguments } from "./argument.ts";

interface Flags extends SessionFlags, FormatFlags, CostFlags {
  turn?: number;
  limit?: number;
  html?: string;
}

/** Finding the waits takes every tool call, and so three times as long as the rest of the table. */
const MOST_BYTES_WITH_WAITS = 50 * 2 ** 20;

export async function run(io: Io, [name]: string[], flags: Flags): Promise<Exit> {
  const options = { content: flags.content ?? false, price: await pricerOf(flags) };
  const format = formatOf(flags);
  const selection = openSelection(io, name === undefined ? [] : [name], flags);
  const limit = flags.limit === 0 ? Number.POSITIVE_INFINITY : (flags.limit ?? null);
  async function read<Needs extends Need>(needs: readonly Needs[], show: (session: Session<Needs>) => Promise<void>) {
    const session = await wholeSession(selection, needs);
    await show(format === "markdown" ? forPosting(session, options.content) : session);
    await warnOf(io, findingsOf(session), flags.html === undefined && flags.turn === undefined ? format : undefined);
    return Exit.done;
  }
  const settingOf = (session: Session) => ({
    screen: screenOf(io, io.stdout),
    price: options.price,
    limit,
    argumentFor: sessionArguments(io, name, session),
  });

  const { html, turn } = flags;
  if (html !== undefined) {
    const { writePage } = await import("../page/write.ts");
    return read(ALL_NEEDS, (session) => writePage(io, html, session, options));
  }
  if (format === "csv" && turn === undefined) {
    const { csvLines } = await import("../../views/kit/csv.ts");
    return read([], (session) => print(io.stdout, csvLines(turnsSheet(session, options))));
  }
  if (format === "table" && turn === undefined && (await selection.bytes()) > MOST_BYTES_WITH_WAITS)
    return read(["history"], (session) => print(io.stdout, report(settingOf(session), session, null)));
  return read(TIMELINE_NEEDS, (session) => {
    const only = turn === undefined ? null : chosenTurn(session, turn);
    return render(io, format, {
      table: () => (only ? turnReport(settingOf(session), only) : report(settingOf(session), session, session)),
      json: () => reportDocument(session, options, only, limit),
      async markdown() {
        const { reportMarkdown, turnMarkdown } = await import("../../views/report/markdown.ts");
        return only ? turnMarkdown(only, { ...options, limit }) : reportMarkdown(session, { ...options, limit });
      },
      sheet: () => (only ? requestsSheet(only, options.price) : turnsSheet(session, options)),
    });
  });
}
