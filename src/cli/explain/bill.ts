import fs from "node:fs";
import { accountForBill } from "../../analysis/bill/account.ts";
import { MOST_OFFSET_MS } from "../../analysis/bill/clock.ts";
import { dollarsByModel } from "../../analysis/bill/dollars.ts";
import { type RolloutRequest, rolloutRequests } from "../../analysis/bill/requests.ts";
import { explain } from "../../analysis/explain/explain.ts";
import { readBill } from "../../bills/read.ts";
import { type Finding, isDamage } from "../../model/findings.ts";
import { isBounded } from "../../model/period.ts";
import { findingsOf } from "../../model/totals.ts";
import { sum } from "../../model/usage.ts";
import { codexHome, existingHome } from "../../session/find.ts";
import { asRead } from "../../session/session.ts";
import { InspectError } from "../../support/errors.ts";
import { billReport } from "../../views/explain/bill.ts";
import { billDocument, billSheets } from "../../views/explain/bill-document.ts";
import type { BillAnswer } from "../../views/explain/bill-words.ts";
import { omittedField, threadFiguresDocument } from "../../views/explain/document.ts";
import { findingDocument } from "../../views/kit/document.ts";
import { jsonLines } from "../../views/kit/json.ts";
import { forPosting } from "../../views/kit/posting.ts";
import { Exit, type Io, print, say } from "../io.ts";
import { formatOf } from "../options.ts";
import { pricerOf } from "../prices.ts";
import { withProgress } from "../progress.ts";
import { warnOf } from "../render.ts";
import { selectorOf } from "../selector.ts";
import { openSelection } from "../session.ts";
import { type ExplainFlags, layoutOf, limitOf } from "./flags.ts";

export async function explainBill(io: Io, names: string[], files: string[], flags: ExplainFlags): Promise<Exit> {
  const selector = selectorOf(flags);
  const format = formatOf(flags);
  const bill = await withProgress(io, "Reading the bill", (progress) => {
    progress?.expect(sum(files, (file) => fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0));
    return readBill(files, (bytes) => progress?.advance(bytes));
  });
  const scope = names.length > 0 || isBounded(selector.period) ? selector.period : "bill";
  const period = scope === "bill" ? bill.span : scope;
  if (!period) throw new InspectError(`${files[0]} has no row, so name the session or the period to compare it with`);

  const selection = openSelection(
    io,
    names.length > 0 ? names : [existingHome(codexHome(io.env))],
    { ...flags, thorough: flags.check },
    { ...selector, period: { from: period.from - 2 * MOST_OFFSET_MS, to: period.to + 2 * MOST_OFFSET_MS } },
  );
  const requests: RolloutRequest[] = [];
  const threads: ReturnType<typeof threadFiguresDocument>[] = [];
  const findings: Finding[] = [...bill.findings];
  for await (const session of selection.results(asRead(["counts", "goals"]), null)) {
    for (const one of rolloutRequests(forPosting(session, format !== "markdown").threads)) requests.push(one);
    if (format === "json") threads.push(...explain(session).threads.map(threadFiguresDocument));
    findings.push(...findingsOf(session));
  }
  findings.push(...selection.findings);

  const account = accountForBill(bill, requests, scope);
  const price = account.usd > 0 ? await pricerOf({ ...flags, cost: true }) : null;
  const isSelection = selection.folders === null || selector.project !== null || selector.grep !== null;
  const answer: BillAnswer = {
    account,
    dollars: price && dollarsByModel(account, price),
    calendar: selector.calendar,
    isSelection,
  };
  const sound = account.sound && !findings.some(isDamage);

  if (format === "table") await print(io.stdout, billReport(layoutOf(io, flags), answer, findings));
  if (format === "markdown") {
    const { billMarkdown } = await import("../../views/explain/markdown.ts");
    await print(io.stdout, billMarkdown(answer, findings, flags.verbose ?? false));
  }
  if (format === "json") {
    const [document, excess] = billDocument(answer, limitOf(flags));
    const whole = { schemaVersion: 1, sound, threads, bill: document, findings: findings.map(findingDocument) };
    await print(io.stdout, jsonLines({ ...whole, ...omittedField(excess) }));
  }
  if (format === "csv") {
    const { toCsv } = await import("../../views/kit/sheet-formats.ts");
    let isFirst = true;
    for (const sheet of billSheets(answer)) {
      const [text = ""] = toCsv(sheet);
      if (isFirst || sheet.rows.length > 0)
        await print(io.stdout, [isFirst ? text : text.slice(text.indexOf("\n") + 1)]);
      isFirst = false;
    }
    await warnOf(io, findings);
  }
  if (!flags.check || sound) return Exit.done;
  say(io, "check failed: something is unexplained, the bill is incomplete, or a file is damaged");
  return Exit.checkFailed;
}
