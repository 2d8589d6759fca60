import { costOf, type Pricer } from "../../analysis/cost/cost.ts";
import { highlights } from "../../analysis/highlights.ts";
import { limitMoves } from "../../analysis/limits/moves.ts";
import { type Family, familiesOf } from "../../model/family.ts";
import type { Session } from "../../model/session.ts";
import type { Thread } from "../../model/thread.ts";
import { requestsOf, type Totals, treeTotals } from "../../model/totals.ts";
import { grouped, plural } from "../../support/words.ts";
import { costNote } from "../kit/columns.ts";
import { threadHeading } from "../kit/heading.ts";
import { noticeSummary, straySummary } from "../kit/notices.ts";
import { isUnknown, requestsInWords } from "../kit/requests.ts";
import { paragraphs, type Screen, wrap } from "../kit/text.ts";
import { movesWords } from "../limits/words.ts";
import { codexFigures } from "./codex-figures.ts";
import { highlightLines } from "./highlights.ts";
import { turnTable } from "./table.ts";

export interface Setting {
  screen: Screen;
  price: Pricer | null;
  /** What to type for SESSION to name a thread in the next command. */
  argumentFor(thread: Thread): string;
}

function unrecordedNote({ recordedRequests, unrecordedRequests }: Totals): string {
  const lacking = `${plural(unrecordedRequests, "request")} left no usage`;
  if (recordedRequests === 0) return `No usage recorded${unrecordedRequests > 0 ? `: ${lacking}` : ""}.`;
  return unrecordedRequests > 0
    ? `${lacking}, and ${unrecordedRequests === 1 ? "is" : "are"} in Req but in no other column.`
    : "";
}

const prose = (screen: Screen, ...notes: string[]): string[] =>
  notes.filter(Boolean).flatMap((note) => wrap(screen, note));

function limitsNote(family: Family): string {
  const moves = movesWords(limitMoves(family));
  return moves && `Your limits while it ran: ${moves}. See \`inspect limits\`.`;
}

function familyReport(
  { screen, price, argumentFor }: Setting,
  family: Family<"history">,
  timed: Thread<"calls"> | null,
): string[] {
  const totals = treeTotals(family);
  return paragraphs(
    threadHeading(screen, family[0]),
    turnTable(screen, family, price),
    highlightLines(screen, highlights(family, timed, totals), argumentFor(family[0])),
    prose(screen, unrecordedNote(totals), codexFigures(family, totals), limitsNote(family)),
  );
}

const CAPTURE_ALONE = "This is what the capture shows without a rollout. It may lack requests, such as a compaction.";

const NO_WAITS = "Waits for your approval were not looked for in this much input. --json and --turn have them.";

function grandTotal(threads: readonly Thread[], families: number): string {
  const totals = treeTotals(threads);
  const tokens = isUnknown(totals) ? "an unknown number of" : grouped(totals.usage.total);
  return `All ${grouped(families)} sessions: ${tokens} tokens in ${requestsInWords(totals)}.`;
}

/** Each family's table of turns with what stands out in it, and then the notes that hold for all. `timed` is the same session with its calls, if they were read. */
export function report(setting: Setting, session: Session<"history">, timed: Session<"calls"> | null): string[] {
  const { screen, price } = setting;
  const families = familiesOf(session.threads);
  const turns = session.threads.flatMap((thread) => thread.turns);
  const argument = families.length === 1 && families[0] ? setting.argumentFor(families[0][0]) : "SESSION";
  const closing = prose(
    screen,
    families.length > 1 ? grandTotal(session.threads, families.length) : "",
    session.captures.some(({ file }) => file === session.threads[0]?.source.file) ? CAPTURE_ALONE : "",
    price ? costNote(costOf(requestsOf(turns), price)) : "",
    timed ? "" : NO_WAITS,
    `${noticeSummary(turns)} ${straySummary(session)}`.trim(),
    `Add --turn N for a turn's requests. \`inspect explain ${argument}\` gives the evidence.`,
  );
  const timedThreads = new Map(timed?.threads.map((thread) => [thread.id, thread]));
  const reports = families.map((family) => familyReport(setting, family, timedThreads.get(family[0].id) ?? null));
  return families.length > 1 ? paragraphs(...reports, closing) : [...reports.flat(), ...closing];
}
