import { type Expected, expectation, parseExpected } from "../../analysis/explain/expect.ts";
import { type Explanation, explain } from "../../analysis/explain/explain.ts";
import { explainPeriod } from "../../analysis/explain/period.ts";
import { widened } from "../../analysis/explain/ways/zones.ts";
import type { Session } from "../../model/session.ts";
import { wholeSession } from "../../session/session.ts";
import { explainDocument, periodDocument } from "../../views/explain/document.ts";
import { periodReport } from "../../views/explain/period.ts";
import { figuresSheet, periodSheet } from "../../views/explain/sheet.ts";
import { explainReport } from "../../views/explain/table.ts";
import { forPosting } from "../../views/kit/posting.ts";
import { Exit, type Io, print, say, UsageError } from "../io.ts";
import { formatOf } from "../options.ts";
import { type Renderings, render } from "../render.ts";
import { isSelecting, selectorOf, selectorWords } from "../selector.ts";
import { openSelection } from "../session.ts";
import { type ExplainFlags as Flags, layoutOf } from "./flags.ts";

/** An explanation in each format. Its Markdown is a whole report, where other commands print their sheet. */
interface Answer extends Renderings {
  explanation: Explanation;
  markdown(views: typeof import("../../views/explain/markdown.ts")): string[];
}

function expectedOf({ expect }: Flags): Expected | null {
  if (expect === undefined) return null;
  const expected = parseExpected(expect);
  if (!expected) throw new UsageError("--expect takes a number such as 4522155, 4,522,155, 4.5M or 131K");
  return expected;
}

const forFormat = (session: Session<"counts" | "goals">, flags: Flags) =>
  forPosting(session, formatOf(flags) !== "markdown");

const forReading = (flags: Flags) => ({ ...flags, thorough: flags.check });

async function ofThreads(io: Io, names: string[], flags: Flags, expected: Expected | null): Promise<Answer> {
  const session = await wholeSession(openSelection(io, names, forReading(flags)), ["counts", "goals"]);
  const explanation = explain(forFormat(session, flags));
  const search = expected && expectation(explanation, expected);
  const verbose = flags.verbose ?? false;
  return {
    explanation,
    table: () => explainReport(layoutOf(io, flags), explanation, search),
    json: () => explainDocument(explanation, search),
    sheet: () => figuresSheet(explanation),
    markdown: ({ explainMarkdown }) => explainMarkdown(explanation, search, verbose),
  };
}

async function ofPeriod(io: Io, names: string[], flags: Flags, expected: Expected | null): Promise<Answer> {
  const selector = selectorOf(flags);
  const selection = openSelection(io, names, forReading(flags), {
    ...selector,
    period: widened(selector.period),
  });
  const explanation = explainPeriod(
    forFormat(await wholeSession(selection, ["counts", "goals"]), flags),
    selector,
    expected,
  );
  const verbose = flags.verbose ?? false;
  const typed = selectorWords(flags, selection.folders ? names : []);
  return {
    explanation,
    table: () => periodReport(layoutOf(io, flags), explanation, typed),
    json: () => periodDocument(explanation),
    sheet: () => periodSheet(explanation),
    markdown: ({ periodMarkdown }) => periodMarkdown(explanation, verbose),
  };
}

export async function run(io: Io, names: string[], flags: Flags): Promise<Exit> {
  if (flags.bill) return (await import("./bill.ts")).explainBill(io, names, flags.bill, flags);
  const answer = await (isSelecting(flags) ? ofPeriod : ofThreads)(io, names, flags, expectedOf(flags));
  const format = formatOf(flags);
  if (format === "markdown") await print(io.stdout, answer.markdown(await import("../../views/explain/markdown.ts")));
  else await render(io, format, answer);
  if (!flags.check || answer.explanation.sound) return Exit.done;
  say(io, "check failed: something is unexplained, or a file is damaged");
  return Exit.checkFailed;
}
