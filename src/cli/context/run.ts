import { ContextOverview } from "../../analysis/context/overview.ts";
import {
  type FamilyContext,
  type SummaryOptions,
  summariseContext,
  type ThreadContext,
  threadNameOf,
} from "../../analysis/context/summary.ts";
import type { Pricer } from "../../analysis/cost/cost.ts";
import { TOOLS } from "../../codex/redact/words.ts";
import type { Finding } from "../../model/findings.ts";
import { isBounded } from "../../model/period.ts";
import { findingsOf } from "../../model/totals.ts";
import { fillQuotes } from "../../session/read/prompts.ts";
import { wholeSession } from "../../session/session.ts";
import { ContextWriter } from "../../views/context/document.ts";
import { categoriesSheet, type ThreadCategories } from "../../views/context/sheet.ts";
import { contextMarkdown, contextReport } from "../../views/context/table.ts";
import { identityHeading } from "../../views/kit/heading.ts";
import { requestCount } from "../../views/kit/requests.ts";
import { Exit, type Io, print, screenOf } from "../io.ts";
import { type CostFlags, type FormatFlags, formatOf, type SessionFlags } from "../options.ts";
import { pricerOf } from "../prices.ts";
import { warnOf } from "../render.ts";
import type { SelectorFlags } from "../selector.ts";
import { chosenTurn, type OpenSelection, openSelection } from "../session.ts";
import { CONTEXT_TASK } from "./task.ts";

interface Flags extends SessionFlags, SelectorFlags, FormatFlags, CostFlags {
  turn?: number;
  limit?: number;
  verbose?: boolean;
  cache: boolean;
}

const ROWS = 8;
const FEW_ROWS = 4;

/** The selected families, each read and analysed only when it is asked for. */
class Families {
  /** Complete once the last family has been read. */
  findings: Finding[] = [];

  constructor(
    readonly selection: OpenSelection,
    private readonly turn: number | undefined,
  ) {}

  async *each(options: SummaryOptions): AsyncGenerator<FamilyContext> {
    const { selection } = this;
    const { period } = selection.selector;
    if (this.turn !== undefined) {
      const session = await wholeSession(selection, CONTEXT_TASK.needs);
      const [{ thread, turn }] = chosenTurn(session, this.turn);
      this.findings = findingsOf(session);
      yield {
        root: threadNameOf(thread, options.texts),
        threads: [summariseContext(thread, { turn, period }, options)],
      };
      return;
    }
    const isShown = ({ totals }: ThreadContext) => requestCount(totals) > 0 || !isBounded(period);
    for await (const { families, findings } of selection.results(CONTEXT_TASK, options)) {
      for (const finding of findings) this.findings.push(finding);
      for (const { root, threads } of families)
        if (threads.some(isShown)) yield { root, threads: threads.filter(isShown) };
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

async function printReport(io: Io, families: Families, price: Pricer | null, flags: Flags): Promise<void> {
  const { cache, content = false } = flags;
  const verbose = flags.verbose || flags.limit !== undefined;
  const limit = flags.limit ?? (verbose ? ROWS : FEW_ROWS);
  const screen = screenOf(io, io.stdout, families.selection.selector.calendar);
  const most = limit || Number.POSITIVE_INFINITY;
  const overview = new ContextOverview(most, price);
  // Where the cache serves, the few texts that are shown are looked up in the files.
  const texts = !cache || limit === 0 || families.selection.folders === null;
  // The short and the long report share what the cache holds.
  const rows = flags.limit ?? ROWS;
  let heading: string[] | null = null;
  for await (const family of families.each({ rows, texts, requests: price !== null, setupApart: true })) {
    heading ??= identityHeading(screen, family.root.identity, family.root.models);
    overview.addFamily(family);
  }
  await fillQuotes(overview.quotes());
  const [view, { scope }] = [{ screen, overview, price, limit: most, verbose }, families];
  await print(
    io.stdout,
    formatOf(flags) === "markdown"
      ? contextMarkdown(view, scope, { content, codexTools: TOOLS })
      : contextReport(view, { root: heading ?? [], scope }),
  );
}

async function printJson(io: Io, families: Families, price: Pricer | null, { content = false, limit = 0 }: Flags) {
  // The document lists every row under its thread, so the overview need keep none.
  const overview = new ContextOverview(1, price);
  const document = new ContextWriter(content, limit);
  for await (const family of families.each({ rows: limit, texts: content, requests: price !== null })) {
    const members = overview.addFamily(family);
    for (const [index, thread] of family.threads.entries())
      await print(io.stdout, document.thread(thread, members[index]?.cost ?? null));
  }
  await print(io.stdout, document.end(overview, families.findings));
}

async function printCsv(io: Io, families: Families): Promise<void> {
  const threads: ThreadCategories[] = [];
  for await (const family of families.each({ rows: ROWS, texts: false, requests: false, setupApart: true }))
    for (const { identity, categories } of family.threads) threads.push({ identity, categories });
  const { csvLines } = await import("../../views/kit/csv.ts");
  await print(io.stdout, csvLines(categoriesSheet(threads)));
}

export async function run(io: Io, names: string[], flags: Flags): Promise<Exit> {
  const format = formatOf(flags);
  const price = await pricerOf(flags);
  // Labels are short, so the longer texts of `--content` need not be read.
  const families = new Families(openSelection(io, names, { ...flags, content: false }), flags.turn);
  if (format === "json") await printJson(io, families, price, flags);
  else if (format === "csv") await printCsv(io, families);
  else await printReport(io, families, price, flags);
  await warnOf(io, families.findings, format);
  return Exit.done;
}
