import { type Usage, uncachedInput } from "../../model/usage.ts";
import { grouped, plural } from "../../support/words.ts";
import { costCell } from "../kit/columns.ts";
import { percent } from "../kit/formats.ts";
import { markdownRows, markdownText } from "../kit/markdown.ts";
import { type Sheet, sheet } from "../kit/sheet.ts";
import { type Column, table } from "../kit/table.ts";
import { paint, paragraphs, type Screen, wrap } from "../kit/text.ts";
import { type Advice, adviceOf, caveatsOf, effectOf, NOTHING_TO_RECOMMEND } from "./advice.ts";
import type { SavingsDocument } from "./document.ts";

export interface SavingsView {
  document: SavingsDocument;
  /** Such as "since 2026-03-02 00:00". Null for all time. */
  period: string | null;
  isTrying: boolean;
  /** The most entries to list. */
  limit: number;
}

function opening({ document: { sessions, recorded, cost }, period }: SavingsView): string {
  const during = period === null ? "" : ` ${period}`;
  if (sessions === 0)
    return `No request was made${during}.${period ? " --since takes an earlier day, such as 30d." : ""}`;
  const worth = cost.usd > 0 ? `, worth ${costCell(cost)} at API prices` : "";
  return `${plural(sessions, "session")} recorded ${plural(recorded.total, "token")}${during}${worth}.`;
}

interface Comparison {
  measure: string;
  recorded: number;
  replayed: number;
}

const COMPARISON_COLUMNS: Column<Comparison>[] = [
  { title: "", cell: ({ measure }) => measure },
  { title: "Recorded", align: "right", cell: ({ recorded }) => grouped(recorded) },
  { title: "Replayed", align: "right", cell: ({ replayed }) => grouped(replayed) },
  {
    title: "Change",
    align: "right",
    cell: ({ recorded, replayed }) =>
      recorded === replayed || recorded === 0
        ? ""
        : `${replayed > recorded ? "+" : "-"}${percent(Math.abs(replayed - recorded), recorded)}`,
  },
];

function comparisons({ recorded, recordedCompactions, tried }: SavingsDocument): Comparison[] {
  const row = (measure: string, of: (usage: Usage) => number) => ({
    measure,
    recorded: of(recorded),
    replayed: of(tried.usage),
  });
  return [
    row("Input", ({ input }) => input),
    row("Uncached input", uncachedInput),
    row("Output", ({ output }) => output),
    { measure: "Compactions", recorded: recordedCompactions, replayed: tried.compactions },
  ];
}

/** What follows the list, in one paragraph. */
function closing({ document, isTrying, limit }: SavingsView, advice: readonly Advice[]): string {
  const { changes, tried, together } = document;
  const joint = isTrying && changes.length > 1 ? tried : together;
  const more = advice.length - limit;
  return [
    advice.length === 0 && NOTHING_TO_RECOMMEND,
    more > 0 && `--limit 0 lists ${plural(more, "smaller entry", "smaller entries")} too.`,
    joint &&
      `Savings overlap: making ${changes.length === 2 ? "both" : `all ${changes.length}`} changes ${effectOf(joint)}.`,
    ...caveatsOf(document),
  ]
    .filter(Boolean)
    .join(" ");
}

function entry(screen: Screen, { title, effect, config, note, where }: Advice, index: number): string[] {
  const number = `${index + 1}. `;
  const indent = " ".repeat(number.length);
  return [
    ...wrap(screen, `${title}: ${effect}`, number).map((line) => paint(screen, "bold", line)),
    ...(config ? [indent + paint(screen, "cyan", config) + paint(screen, "dim", "  # at the top of config.toml")] : []),
    ...wrap(screen, note, indent),
    ...(where ? wrap(screen, `Most in ${where}.`, indent).map((line) => paint(screen, "dim", line)) : []),
  ];
}

export function savingsReport(screen: Screen, view: SavingsView): string[] {
  const { document, isTrying, limit } = view;
  if (document.sessions === 0) return wrap(screen, opening(view));
  const advice = adviceOf(document);
  return paragraphs(
    wrap(screen, opening(view)),
    isTrying ? table(screen, COMPARISON_COLUMNS, comparisons(document)) : [],
    advice.slice(0, limit).flatMap((one, index) => entry(screen, one, index)),
    wrap(screen, closing(view, advice)),
  );
}

const ADVICE_COLUMNS: Column<Advice>[] = [
  { title: "What", cell: ({ title }) => title },
  { title: "Effect", cell: ({ effect }) => effect },
  { title: "config.toml", cell: ({ config }) => config ?? "" },
  { title: "Note", cell: ({ note }) => note },
  { title: "Most in", cell: ({ where }) => where ?? "" },
];

export function savingsMarkdown(view: SavingsView): string[] {
  const { document, isTrying, limit } = view;
  if (document.sessions === 0) return [markdownText(opening(view))];
  const advice = adviceOf(document);
  return paragraphs(
    [markdownText(opening(view))],
    isTrying ? markdownRows(COMPARISON_COLUMNS, comparisons(document)) : [],
    markdownRows(ADVICE_COLUMNS, advice.slice(0, limit)),
    [markdownText(closing(view, advice))],
  );
}

/** A row for each change and each drain. */
export function savingsSheet({ changes, drains }: SavingsDocument): Sheet {
  const rows = [
    ...changes.map((one) => ({ kind: "change", name: one.try, share: one.savedShare, likely: one.likelySavedShare })),
    ...drains.map(({ code, share }) => ({ kind: "drain", name: code, share, likely: null })),
  ];
  return sheet(
    rows.sort((a, b) => b.share - a.share),
    {
      kind: ({ kind }) => kind,
      name: ({ name }) => name,
      share: ({ share }) => share,
      likely_share: ({ likely }) => likely,
    },
  );
}
