import fs from "node:fs";
import { accountForBill } from "../../analysis/bill/account.ts";
import { MOST_OFFSET_MS } from "../../analysis/bill/clock.ts";
import { dollarsByModel } from "../../analysis/bill/dollars.ts";
import { readBill } from "../../bills/read.ts";
import { isDamage } from "../../model/findings.ts";
import { isBounded } from "../../model/period.ts";
import { sum } from "../../model/usage.ts";
import { codexHome, existingHome } from "../../session/find.ts";
import { InspectError } from "../../support/errors.ts";
import { billReport } from "../../views/explain/bill.ts";
import { billSheet } from "../../views/explain/bill-document.ts";
import type { BillAnswer } from "../../views/explain/bill-words.ts";
import { explainBillDocument } from "../../views/explain/document.ts";
import { Exit, type Io, say } from "../io.ts";
import { formatOf } from "../options.ts";
import { pricerOf } from "../prices.ts";
import { withProgress } from "../progress.ts";
import { render, warnOf } from "../render.ts";
import { selectorOf } from "../selector.ts";
import { openSelection } from "../session.ts";
import { type ExplainFlags, forReading, layoutOf, limitOf } from "./flags.ts";
import { BILL_TASK, type BilledFamily } from "./tasks.ts";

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

  const selection = openSelection(io, names.length > 0 ? names : [existingHome(codexHome(io.env))], forReading(flags), {
    ...selector,
    period: { from: period.from - 2 * MOST_OFFSET_MS, to: period.to + 2 * MOST_OFFSET_MS },
  });
  const families: BilledFamily[] = [];
  const input = { isJson: format === "json", isPosted: format === "markdown" };
  for await (const family of selection.results(BILL_TASK, input)) families.push(family);

  const account = accountForBill(
    bill,
    families.flatMap(({ requests }) => requests),
    scope,
  );
  // More was read than is compared, since the bill's clock may be hours off.
  const compared = families.filter(
    ({ requests }) => !isBounded(account.period) || requests.some(({ thread }) => account.threadIds.has(thread.id)),
  );
  const findings = [...bill.findings, ...selection.findings, ...compared.flatMap((family) => family.findings)];
  const price = account.usd > 0 ? await pricerOf({ ...flags, cost: true }) : null;
  const isSelection = selection.folders === null || selector.project !== null || selector.grep !== null;
  const answer: BillAnswer = {
    account,
    dollars: price && dollarsByModel(account, price),
    calendar: selector.calendar,
    isSelection,
  };
  const sound = account.sound && !findings.some(isDamage);

  await render(io, format, {
    table: () => billReport(layoutOf(io, flags), answer, findings),
    json() {
      const threads = compared.flatMap((family) => family.threads);
      return explainBillDocument(answer, { sound, threads, findings }, limitOf(flags));
    },
    sheet: () => billSheet(answer),
    markdown: async () =>
      (await import("../../views/explain/markdown.ts")).billMarkdown(answer, findings, flags.verbose ?? false),
  });
  if (format === "csv") await warnOf(io, findings);
  if (!flags.check || sound) return Exit.done;
  say(io, "check failed: something is unexplained, the bill is incomplete, or a file is damaged");
  return Exit.checkFailed;
}
