import type { WindowUse } from "../../analysis/limits/limits.ts";
import type { Calendar } from "../../analysis/sessions/calendar.ts";
import { maxBy } from "../../support/collections.ts";
import { grouped, shortId } from "../../support/words.ts";
import { tokensCell } from "../kit/columns.ts";
import { table } from "../kit/table.ts";
import { paragraphs, type Screen, safe, wrap } from "../kit/text.ts";
import type { Choice } from "./choice.ts";
import { windowDetail } from "./detail.ts";
import { limitName, moveWords } from "./words.ts";

export interface LimitsView extends Choice {
  calendar: Calendar;
  /** The sessions' titles, by id. */
  titles: ReadonlyMap<string, string | null>;
  /** Whether `--project` or `--grep` left some sessions out. */
  narrowed: boolean;
  /** Whether the sessions are in the Codex home, where `inspect` finds them by their id. */
  inHome: boolean;
}

const NO_READINGS =
  "The selected sessions show no limit. Codex records limits only where the provider sends them, as it does for a ChatGPT sign-in.";

function overview(screen: Screen, windows: readonly WindowUse[], { minute }: Calendar): string[] {
  return table(
    screen,
    [
      { title: "Limit", least: 12, cell: (window) => limitName(window).replace(/ limit$/, "") },
      { title: "First seen", cell: ({ firstAt }) => minute(firstAt) },
      { title: "Reset date", rank: 1, cell: ({ resetsAt }) => (resetsAt === null ? "" : minute(resetsAt)) },
      { title: "Used", align: "right", cell: (window) => moveWords(window) },
      { title: "Tokens", align: "right", cell: ({ totals }) => tokensCell(totals, ({ total }) => total) },
      { title: "Sessions", align: "right", rank: 4, cell: ({ sessions }) => grouped(sessions.length) },
    ],
    windows,
  );
}

/** The command for the turn that used the most during the steepest rise. */
function nextStep(windows: readonly WindowUse[], inHome: boolean): string[] {
  const climbs = windows.flatMap((window) => window.steepest.filter(({ turns }) => turns.length > 0));
  const [share] = maxBy(climbs, ({ from, to }) => to - from)?.turns ?? [];
  if (!share) return [];
  const name = inHome ? shortId(share.thread.id) : share.source.file;
  return ["To see the largest turn of the steepest rise:", `  inspect ${safe(name)} --turn ${share.turn}`];
}

export function limitsReport(screen: Screen, view: LimitsView): string[] {
  const { all, listed, inFull, rows, calendar, titles, narrowed, inHome } = view;
  if (all.length === 0) return wrap(screen, NO_READINGS);
  const layout = { ...screen, calendar, titles, rows };
  const notes = [
    listed.length < all.length &&
      `${grouped(listed.length)} of ${grouped(all.length)} windows are listed; --limit 0 lists all.`,
    inFull.length < listed.length && "--verbose shows each window in full, and --since and --until choose some.",
    narrowed && "The tokens are those of the selected sessions, and the percentages those of the whole account.",
    "How OpenAI turns tokens into percent is not public, so the two need not move together.",
  ];
  return paragraphs(
    overview(screen, listed, calendar),
    ...inFull.map((window) => windowDetail(layout, window)),
    notes.flatMap((note) => (note ? wrap(screen, note) : [])),
    nextStep(inFull, inHome),
  );
}
