import {
  type Expectation,
  type Expected,
  expectation,
  isLargerThan,
  parseDollars,
  parseExpected,
} from "../../analysis/explain/expect.ts";
import { type Explanation, explain } from "../../analysis/explain/explain.ts";
import { explainPeriod, type PackedFamily, searchAround, unpackFamilies } from "../../analysis/explain/period.ts";
import { widened } from "../../analysis/explain/ways/zones.ts";
import { placeAround } from "../../codex/home.ts";
import { wholeSession } from "../../session/session.ts";
import { explainDocument, periodDocument } from "../../views/explain/document.ts";
import { periodReport } from "../../views/explain/period.ts";
import { figuresSheet, periodSheet } from "../../views/explain/sheet.ts";
import { explainReport } from "../../views/explain/table.ts";
import { forPosting } from "../../views/kit/posting.ts";
import { Exit, type Io, say, UsageError } from "../io.ts";
import { formatOf } from "../options.ts";
import { pricerOf } from "../prices.ts";
import { type Renderings, render } from "../render.ts";
import { isSelecting, selectorOf, selectorWords } from "../selector.ts";
import { type OpenSelection, openSelection } from "../session.ts";
import { type ExplainFlags, forReading, layoutOf, limitOf } from "./flags.ts";
import { PERIOD_TASK } from "./tasks.ts";

interface Answer extends Renderings {
  sound: boolean;
}

const markdownViews = () => import("../../views/explain/markdown.ts");

async function expectedOf(flags: ExplainFlags): Promise<Expected | null> {
  const { expect } = flags;
  if (expect === undefined) return null;
  const dollars = parseDollars(expect);
  const price = dollars && (await pricerOf({ ...flags, cost: true }));
  const expected = dollars && price ? { ...dollars, price } : parseExpected(expect);
  if (expected) return expected;
  throw new UsageError(
    "--expect takes a number such as 4522155, 4,522,155, 4.5M or 131K, or dollars such as 22.27usd or, in quotes, '$22.27'",
  );
}

async function threadsIn(selection: OpenSelection) {
  const families: PackedFamily[] = [];
  for await (const family of selection.results(PERIOD_TASK, null)) families.push(family);
  return unpackFamilies(families, selection.findings);
}

async function findNumber(
  io: Io,
  flags: ExplainFlags,
  explanation: Explanation,
  expected: Expected,
): Promise<Expectation> {
  const found = expectation(explanation, expected);
  const file = explanation.threads[0]?.thread.source.file;
  const home = file === undefined ? null : placeAround(file);
  if (!home?.deep || !isLargerThan(explanation, found)) return found;
  const selection = openSelection(io, [home.folder], { ...flags, with: [] });
  const around = searchAround(await threadsIn(selection), explanation.threads, selection.selector.calendar, expected);
  return { ...found, ...around, ...(around.matches.length > 0 && { nearest: [], shortfall: null }) };
}

async function ofThreads(io: Io, names: string[], flags: ExplainFlags, expected: Expected | null): Promise<Answer> {
  const session = await wholeSession(openSelection(io, names, forReading(flags)), ["counts", "goals"]);
  const explanation = explain(forPosting(session, formatOf(flags) !== "markdown"));
  const search = expected && (await findNumber(io, flags, explanation, expected));
  return {
    sound: explanation.sound,
    table: () => explainReport(layoutOf(io, flags), explanation, search),
    json: () => explainDocument(explanation, search, limitOf(flags)),
    sheet: () => figuresSheet(explanation),
    markdown: async () => (await markdownViews()).explainMarkdown(explanation, search, layoutOf(io, flags)),
  };
}

async function ofPeriod(io: Io, names: string[], flags: ExplainFlags, expected: Expected | null): Promise<Answer> {
  const selector = selectorOf(flags);
  const selection = openSelection(io, names, forReading(flags), { ...selector, period: widened(selector.period) });
  const explanation = explainPeriod(await threadsIn(selection), selector, expected);
  const typed = selectorWords(flags, selection.folders ? names : []);
  return {
    sound: explanation.sound,
    table: () => periodReport(layoutOf(io, flags), explanation, typed),
    json: () => periodDocument(explanation, limitOf(flags)),
    sheet: () => periodSheet(explanation),
    markdown: async () => (await markdownViews()).periodMarkdown(explanation, flags.verbose ?? false),
  };
}

export async function run(io: Io, names: string[], flags: ExplainFlags): Promise<Exit> {
  if (flags.bill) return (await import("./bill.ts")).explainBill(io, names, flags.bill, flags);
  const answer = await (isSelecting(flags) ? ofPeriod : ofThreads)(io, names, flags, await expectedOf(flags));
  await render(io, formatOf(flags), answer);
  if (!flags.check || answer.sound) return Exit.done;
  say(io, "check failed: something is unexplained, or a file is damaged");
  return Exit.checkFailed;
}
