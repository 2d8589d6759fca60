import { analyseContext, type ContextAnalysis, type Scope } from "../../analysis/context/context.ts";
import { ContextOverview } from "../../analysis/context/overview.ts";
import type { Pricer } from "../../analysis/cost/cost.ts";
import { familiesOf } from "../../model/family.ts";
import type { Finding } from "../../model/findings.ts";
import { isBounded } from "../../model/period.ts";
import type { Thread } from "../../model/thread.ts";
import { findingsOf } from "../../model/totals.ts";
import { asRead, wholeSession } from "../../session/session.ts";
import { ContextDocument } from "../../views/context/document.ts";
import { categoriesOf, categoriesSheet, type ThreadCategories } from "../../views/context/sheet.ts";
import { contextReport } from "../../views/context/table.ts";
import { threadHeading } from "../../views/kit/heading.ts";
import { Exit, type Io, print, screenOf } from "../io.ts";
import { type CostFlags, type FormatFlags, formatOf, type SessionFlags } from "../options.ts";
import { pricerOf } from "../prices.ts";
import { warnOf } from "../render.ts";
import type { SelectorFlags } from "../selector.ts";
import { chosenTurn, type OpenSelection, openSelection } from "../session.ts";

interface Flags extends SessionFlags, SelectorFlags, FormatFlags, CostFlags {
  turn?: number;
  limit?: number;
}

const ROWS = 8;

const SUMS_ONLY = { keepsItems: false, keepsSamples: false };

/** Analyses one thread, and keeps as much of it as the format needs. */
type Analyse = (thread: Thread<"history" | "items">, scope: Scope) => ContextAnalysis;

/** The selected families, each read and analysed only when it is asked for. */
class Families {
  /** Complete once the last family has been read. */
  findings: Finding[] = [];

  constructor(
    readonly selection: OpenSelection,
    private readonly turn: number | undefined,
  ) {}

  async *each(analyse: Analyse): AsyncGenerator<{ root: Thread<"history" | "items">; analyses: ContextAnalysis[] }> {
    const { selection } = this;
    const { period } = selection.selector;
    if (this.turn !== undefined) {
      const session = await wholeSession(selection, ["history", "items"]);
      const [{ thread, turn }] = chosenTurn(session, this.turn);
      this.findings = findingsOf(session);
      yield { root: thread, analyses: [analyse(thread, { turn, period })] };
      return;
    }
    const isShown = ({ requests }: ContextAnalysis) => requests.length > 0 || !isBounded(period);
    for await (const session of selection.results(asRead(["history", "items"]), null)) {
      for (const finding of findingsOf(session)) this.findings.push(finding);
      for (const family of familiesOf(session.threads)) {
        const analyses = family.map((thread) => analyse(thread, { period })).filter(isShown);
        if (analyses.length > 0) yield { root: family[0], analyses };
      }
    }
    this.findings = [...selection.findings, ...this.findings];
  }

  /** How the report's first sentence begins, if it covers less than whole threads. */
  get scope(): string | null {
    const { period, calendar } = this.selection.selector;
    if (this.turn !== undefined) return `In turn ${this.turn}`;
    const [from, to] = [period.from, period.to].map(
      (time) => Number.isFinite(time) && calendar.minute(time).replace("T", " "),
    );
    if (from && to) return `From ${from} to ${to}`;
    return from ? `Since ${from}` : to ? `Until ${to}` : null;
  }
}

async function printTable(io: Io, families: Families, price: Pricer | null, limit: number): Promise<void> {
  const screen = screenOf(io, io.stdout, families.selection.selector.calendar);
  const overview = new ContextOverview(limit, price);
  let heading: string[] | null = null;
  const analyse: Analyse = (thread, scope) =>
    analyseContext(thread, scope, { ...SUMS_ONLY, onItem: (item) => overview.addItem(item, thread.id) });
  for await (const { root, analyses } of families.each(analyse)) {
    heading ??= threadHeading(screen, root);
    overview.addFamily(root, analyses);
  }
  await print(
    io.stdout,
    contextReport({ screen, overview, price, limit }, { root: heading ?? [], scope: families.scope }),
  );
}

async function printJson(io: Io, families: Families, price: Pricer | null, content: boolean): Promise<void> {
  // The document lists every row under its thread, so the overview need keep none.
  const overview = new ContextOverview(1, price);
  const document = new ContextDocument({ content, price });
  const analyse: Analyse = (thread, scope) => analyseContext(thread, scope, { keepsSamples: false });
  for await (const { root, analyses } of families.each(analyse)) {
    overview.addFamily(root, analyses);
    for (const analysis of analyses) await print(io.stdout, document.thread(analysis));
  }
  await print(io.stdout, document.end(overview, families.findings));
}

async function printSheet(io: Io, families: Families, format: "csv" | "markdown", content: boolean): Promise<void> {
  const threads: ThreadCategories[] = [];
  for await (const { analyses } of families.each((thread, scope) => analyseContext(thread, scope, SUMS_ONLY)))
    for (const analysis of analyses) threads.push(categoriesOf(analysis));
  const { toCsv, toMarkdown } = await import("../../views/kit/sheet-formats.ts");
  const sheet = categoriesSheet(threads, { forPosting: format === "markdown" && !content });
  await print(io.stdout, (format === "csv" ? toCsv : toMarkdown)(sheet));
}

export async function run(io: Io, names: string[], flags: Flags): Promise<Exit> {
  const { content = false, limit = ROWS } = flags;
  const format = formatOf(flags);
  const price = await pricerOf(flags);
  // Labels are short and are always kept, so the longer texts of `--content` need not be.
  const families = new Families(openSelection(io, names, { ...flags, content: false }), flags.turn);
  if (format === "table") await printTable(io, families, price, limit || Number.POSITIVE_INFINITY);
  else if (format === "json") await printJson(io, families, price, content);
  else await printSheet(io, families, format, content);
  await warnOf(io, families.findings);
  return Exit.done;
}
