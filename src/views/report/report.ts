import type { Pricer } from "../../analysis/cost/cost.ts";
import { highlights } from "../../analysis/highlights.ts";
import { limitMoves } from "../../analysis/limits/moves.ts";
import { type Family, familiesOf } from "../../model/family.ts";
import type { Need } from "../../model/needs.ts";
import type { Session } from "../../model/session.ts";
import type { Thread } from "../../model/thread.ts";
import { requestsOf, treeTotals } from "../../model/totals.ts";
import { plural } from "../../support/words.ts";
import { costNote } from "../kit/columns.ts";
import { threadHeading } from "../kit/heading.ts";
import { capturedNotices, straySummary } from "../kit/notices.ts";
import { heaviest } from "../kit/shorten.ts";
import { paint, paragraphs, type Screen, wrap } from "../kit/text.ts";
import { movesWords } from "../limits/words.ts";
import { codexFigures } from "./codex-figures.ts";
import { highlightLines } from "./highlights.ts";
import { reportRows } from "./rows.ts";
import { failureSentences, familySubject, usageSentence } from "./summary.ts";
import { counted, turnTable } from "./table.ts";

export interface Setting {
  screen: Screen;
  price: Pricer | null;
  /** From `--limit`. Without it, a view keeps to about two screens. */
  limit: number | null;
  /** What to type for SESSION to name a thread in the next command. */
  argumentFor(thread: Thread): string;
}

const prose = (screen: Screen, ...notes: string[]): string[] =>
  notes.filter(Boolean).flatMap((note) => wrap(screen, note));

function limitsNote(family: Family): string {
  const moves = movesWords(limitMoves(family));
  return moves && `Your limits while it ran: ${moves}. See \`inspect limits\`.`;
}

function familyReport(
  { screen, price, limit, argumentFor }: Setting,
  family: Family<"history">,
  timed: Thread<"calls"> | null,
): string[] {
  const [root] = family;
  const figures = counted(requestsOf(family.flatMap(({ turns }) => turns)), price);
  const { rows, otherTurns } = reportRows(family, limit);
  const shortened = otherTurns > 0 ? "These are the costliest turns and the last. --limit 0 shows all." : "";
  return paragraphs(
    threadHeading(screen, root),
    [
      ...wrap(screen, usageSentence(familySubject(family), figures)),
      ...failureSentences(root.turns).flatMap((sentence) => wrap(screen, sentence, "* ")),
      ...highlightLines(screen, highlights(family, timed, figures.totals), argumentFor(root)),
    ],
    [...turnTable(screen, rows, price), ...prose(screen, shortened).map((line) => paint(screen, "dim", line))],
    prose(screen, codexFigures(family, figures.totals), limitsNote(family)),
  );
}

/** A folder can hold hundreds. */
const MOST_SESSIONS = 3;

/** The costliest families in their order, and a sentence about all of them if there are several. */
export function shownFamilies<Needs extends Need>(
  session: Session<Needs>,
  { limit, price }: Pick<Setting, "limit" | "price">,
) {
  const all = familiesOf(session.threads);
  const [families, others] = heaviest(all, limit ?? MOST_SESSIONS, (family) => treeTotals(family).usage.total);
  const figures = counted(requestsOf(session.threads.flatMap(({ turns }) => turns)), price);
  const shown =
    others.length > 0
      ? ` Below ${families.length === 1 ? "is the costliest" : `are the ${families.length} costliest`}.`
      : "";
  return {
    families,
    cost: figures.cost,
    isShortened: others.length > 0,
    opening: all.length > 1 ? usageSentence(plural(all.length, "session"), figures) + shown : "",
  };
}

const CAPTURE_ALONE = "This is what the capture shows without a rollout. It may lack requests, such as a compaction.";

const NO_WAITS = "Waits for your approval were not looked for in this much input. --json and --turn have them.";

/** Each family's table of turns with what stands out in it, and then the notes that hold for all. `timed` is the same session with its calls, if they were read. */
export function report(setting: Setting, session: Session<"history">, timed: Session<"calls"> | null): string[] {
  const { screen } = setting;
  const { families, cost, isShortened, opening } = shownFamilies(session, setting);
  const turns = session.threads.flatMap((thread) => thread.turns);
  const argument = !opening && families[0] ? setting.argumentFor(families[0][0]) : "SESSION";
  const closing = prose(
    screen,
    isShortened ? "--limit N shows more sessions, and `inspect sessions` lists them." : "",
    session.captures.some(({ file }) => file === session.threads[0]?.source.file) ? CAPTURE_ALONE : "",
    cost ? costNote(cost) : "",
    timed ? "" : NO_WAITS,
    `${capturedNotices(turns)} ${straySummary(session)}`.trim(),
    `${turns.length > 0 ? "Add --turn N for a turn's requests. " : ""}\`inspect explain ${argument}\` gives the evidence.`,
  );
  const timedThreads = new Map(timed?.threads.map((thread) => [thread.id, thread]));
  const reports = families.map((family) => familyReport(setting, family, timedThreads.get(family[0].id) ?? null));
  return opening ? paragraphs(prose(screen, opening), ...reports, closing) : [...reports.flat(), ...closing];
}
