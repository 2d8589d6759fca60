// What the page says in sentences: highlights, savings, limits, notices, findings, and why other figures differ.

import { agrees } from "../../analysis/explain/account.ts";
import { WAYS } from "../../analysis/explain/codes.ts";
import { explain, type ThreadExplanation } from "../../analysis/explain/explain.ts";
import { type HighlightKind, highlights } from "../../analysis/highlights.ts";
import { limitMoves } from "../../analysis/limits/moves.ts";
import { type SavingsOptions, savingsOf } from "../../analysis/savings/savings.ts";
import { type SavingsNeeds, workOf } from "../../analysis/savings/steps.ts";
import { familiesOf } from "../../model/family.ts";
import { FINDING_KINDS, isWarning } from "../../model/findings.ts";
import { ALL_TIME } from "../../model/period.ts";
import type { Session } from "../../model/session.ts";
import type { Source } from "../../model/source.ts";
import type { Thread } from "../../model/thread.ts";
import { findingsOf, treeTotals } from "../../model/totals.ts";
import { groupBy } from "../../support/collections.ts";
import { plural, shortId } from "../../support/words.ts";
import { accountLines, unrecordedSentences } from "../explain/words.ts";
import { fold, othersNote } from "../kit/diagnostics.ts";
import { describeWait, noticeSummary, straySummary } from "../kit/notices.ts";
import { lineList } from "../kit/text.ts";
import { failureInWords } from "../kit/turn-notes.ts";
import { limitName, moveWords } from "../limits/words.ts";
import { codexFigures } from "../report/codex-figures.ts";
import { highlightClaim } from "../report/highlights.ts";
import { adviceOf, caveatsOf, NOTHING_TO_RECOMMEND } from "../savings/advice.ts";
import { savingsDocument } from "../savings/document.ts";
import type { ExplanationRow, FindingRow, HighlightRow, LimitRow, NoticeRow, PageData } from "./data.ts";
import { threadName } from "./names.ts";
import type { Places } from "./places.ts";

const sentence = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

const LISTS: Partial<Record<HighlightKind, HighlightRow["list"]>> = {
  "carried-context": "context",
  "cut-short": "time",
  sleep: "time",
  "cache-misses": "cache",
  polling: "context",
  subagents: "turns",
  compactions: "context",
  retries: "time",
  waits: "time",
};

/** A folder can hold hundreds of sessions, so the highlights of the costliest come first. */
const MOST_HIGHLIGHTS = 6;

const FAILED_TURNS_LINKED = 3;

/** One for each reason. */
export function failureRows(places: Places): HighlightRow[] {
  const failed = places.turns.map(({ turn }) => turn).filter(({ status }) => status === "failed");
  return [...groupBy(failed, failureInWords)].map(([why, turns]) => ({
    text: `${plural(turns.length, "turn")} failed: ${why}.`,
    isFailure: true,
    turns: turns.slice(0, FAILED_TURNS_LINKED).map(places.turn),
    list: "turns",
  }));
}

export function highlightRows(places: Places): HighlightRow[] {
  const families = familiesOf(places.threads).map((family) => ({ family, tokens: treeTotals(family).usage.total }));
  const found = families
    .sort((a, b) => b.tokens - a.tokens)
    .flatMap(({ family }) => highlights(family, family[0]).map((highlight) => ({ root: family[0], highlight })));
  return found.slice(0, MOST_HIGHLIGHTS).map(({ root, highlight }) => ({
    text: `${families.length > 1 ? `${shortId(root.id)}: ` : ""}${highlightClaim(highlight)}.`,
    isFailure: false,
    turns: highlight.turns.map(places.turn),
    list: LISTS[highlight.kind] ?? "turns",
  }));
}

export function adviceRows(
  { threads }: Session<SavingsNeeds>,
  options: Pick<SavingsOptions, "pricer" | "configured">,
): Pick<PageData, "advice" | "adviceNote"> {
  const document = savingsDocument(savingsOf(familiesOf(threads).map(workOf), { period: ALL_TIME, ...options }), []);
  const advice = adviceOf(document).map(({ title, effect, config, note, where }) => ({
    title,
    effect,
    config,
    note: where ? `${note} Most in ${where}.` : note,
  }));
  if (document.sessions === 0) return { advice, adviceNote: "" };
  const notes = advice.length > 0 || document.alreadySet.length > 0 ? caveatsOf(document) : [NOTHING_TO_RECOMMEND];
  return { advice, adviceNote: notes.join(" ") };
}

/** A session that is resumed for weeks sees dozens of windows of one limit. */
const WINDOWS_DRAWN = 2;

/** A chart for each of a limit's last windows. A reading that repeats the one before it adds nothing to the line. */
export function limitRows(threads: readonly Thread[]): LimitRow[] {
  return [...groupBy(limitMoves(threads), limitName)].flatMap(([name, moves]) =>
    moves.slice(-WINDOWS_DRAWN).map((move) => ({
      text: sentence(
        `${name} ${moveWords(move)}${moves.length > 1 ? ` (window ${moves.indexOf(move) + 1} of ${moves.length})` : ""}`,
      ),
      readings: move.points
        .filter(({ percent }, index, all) => index === all.length - 1 || percent !== all[index - 1]?.percent)
        .map(({ at, percent }) => [at, percent]),
    })),
  );
}

export function noticeRows(places: Places): NoticeRow[] {
  return places.turns.flatMap(({ turn }) =>
    [...groupBy(turn.notices, ({ request }) => request).values()].flatMap((notices) =>
      notices.map(({ request, at, useCases, reasons, fasterModel, source }, position) => ({
        turn: places.turn(turn),
        request: request && places.request(request),
        at,
        useCases: useCases.join(", "),
        reasons: reasons.join(", "),
        offer: fasterModel ?? "",
        wait: position === 0 ? sentence(describeWait(notices)) : "",
        ...places.line(source),
      })),
    ),
  );
}

const HOW_TO_CAPTURE = "Codex does not write them to rollouts. `inspect watch --attach` captures them while it runs.";

export function noticeNote(session: Session): string {
  const turns = session.threads.flatMap((thread) => thread.turns);
  const isCaptured = turns.some(({ noticeCoverage }) => noticeCoverage !== "none");
  return [noticeSummary(turns), straySummary(session), !isCaptured && HOW_TO_CAPTURE].filter(Boolean).join(" ");
}

export function findingRows(session: Session, places: Places): FindingRow[] {
  return fold(findingsOf(session), false).map((folded) => {
    const { code, message, source } = folded.first;
    return {
      code,
      isWarning: isWarning(folded.first),
      text: `${message}${folded.others.length > 0 ? ` (${othersNote(folded)})` : ""}.`,
      help: sentence(`${FINDING_KINDS[code].help}.`),
      ...places.line(source),
    };
  });
}

/** The figure that Codex shows comes first. */
const FIGURES_SHOWN = ["tokens-used", "final-total", "sum-of-last", "tree-total", "app-server-sum"];
const LINES_LISTED = 3;

/** Beyond this many threads, the rest are for `inspect explain`. */
const THREADS_EXPLAINED = 20;

/** "lines 12, 16 of the capture" */
function linesIn(sources: readonly Source[], nameOf: (file: string) => string): string {
  const files = [...groupBy(sources, ({ file }) => file)];
  const words = files.slice(0, LINES_LISTED).map(([file, its]) => `${lineList(its, LINES_LISTED)} of ${nameOf(file)}`);
  const more = files.length - words.length;
  return [...words, ...(more > 0 ? [plural(more, "more file")] : [])].join("; ");
}

function accountsOf({ totals, figures, unrecorded }: ThreadExplanation, nameOf: (file: string) => string) {
  const shown = FIGURES_SHOWN.flatMap((wanted) => figures.filter(({ name }) => name === wanted));
  const accounts = shown
    .filter((figure) => !agrees(figure))
    .map((figure) => ({
      title: sentence(WAYS[figure.name]),
      code: figure.name,
      value: figure.value,
      steps: accountLines(figure, totals.usage.total).map(({ amount, code, text, sources }) => ({
        amount,
        text,
        where: linesIn(sources, nameOf),
        unexplained: code === "unexplained",
      })),
    }));
  const notes = [
    ...shown.filter(agrees).map(({ name }) => `Equal to the recorded usage: ${WAYS[name]}.`),
    ...unrecordedSentences(unrecorded, LINES_LISTED).map((text) => `In no figure: ${text}.`),
  ];
  return { accounts, notes };
}

export function explanations(session: Session<"counts" | "goals">, nameOf: (file: string) => string): ExplanationRow[] {
  const { threads } = explain(session);
  const families = new Map(familiesOf(session.threads).map((family) => [family[0], family]));
  const shown = threads.slice(0, THREADS_EXPLAINED).map((one) => {
    const family = families.get(one.thread);
    return {
      title: `Why other figures differ${threads.length > 1 ? ` for ${threadName(one.thread)}` : ""}`,
      summary: family ? codexFigures(family, treeTotals(family)) : "",
      ...accountsOf(one, nameOf),
    };
  });
  const rest = { title: "The other threads", summary: "Run `inspect explain` for these.", accounts: [], notes: [] };
  return threads.length > shown.length ? [...shown, rest] : shown;
}
