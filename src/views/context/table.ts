import { grouped, plural } from "../../support/words.ts";
import { costCell, costNote } from "../kit/columns.ts";
import { requestsInWords } from "../kit/requests.ts";
import { paint, paragraphs, wrap } from "../kit/text.ts";
import { cacheSection } from "./cache.ts";
import type { ContextView } from "./columns.ts";
import { compactionList } from "./compactions.ts";
import { categoryList, commandList, fileList, itemList, memberList, pollingList, turnList } from "./lists.ts";

const SECTIONS = [
  memberList,
  categoryList,
  commandList,
  fileList,
  itemList,
  turnList,
  compactionList,
  pollingList,
  cacheSection,
];

/** What the report covers. */
export interface ContextHeading {
  /** The heading of the first family's root, which is shown if there is no other family. */
  root: string[];
  /** "In turn 4", or a period. */
  scope: string | null;
}

function summary({ overview }: ContextView, scope: string | null): string {
  const { totals, familyCount, threadCount } = overview;
  const within =
    familyCount > 1 ? ` in ${plural(familyCount, "session")}` : threadCount > 1 ? ` in ${threadCount} threads` : "";
  const read = `${requestsInWords(totals)}${within} read ${grouped(totals.usage.input)} input tokens`;
  return `${scope ? `${scope}, ` : ""}${read}. An item is paid for again in every request that carries it.`;
}

/** One report for all that was selected: a thread, a family, or many sessions. */
export function contextReport(view: ContextView, { root, scope }: ContextHeading): string[] {
  const { screen, overview } = view;
  const { totals, cost, familyCount, threadCount } = overview;
  const heading = familyCount === 1 ? root : [];
  if (familyCount === 0 && !scope) return ["No session was selected."];
  if (totals.recordedRequests === 0)
    return paragraphs(heading, wrap(screen, scope ? `${scope}, no usage was recorded.` : "No usage recorded."));
  const next =
    threadCount > 1
      ? "`inspect context THREAD` narrows this to one thread and those under it, and `inspect show THREAD LINE` prints a line."
      : "`inspect show SESSION LINE` prints the record on a line.";
  return paragraphs(
    heading,
    wrap(screen, summary(view, scope)),
    ...SECTIONS.map((section) => section(view)),
    cost ? wrap(screen, `Input and output together: ${costCell(cost)}. ${costNote(cost)}`) : [],
    wrap(screen, next).map((line) => paint(screen, "dim", line)),
  );
}
