import type { ContextOverview } from "../../analysis/context/overview.ts";
import { sum } from "../../model/usage.ts";
import { grouped, listed, plural } from "../../support/words.ts";
import { costCell, costNote } from "../kit/columns.ts";
import { percent } from "../kit/formats.ts";
import { markdownRows, markdownText } from "../kit/markdown.ts";
import { requestsInWords } from "../kit/requests.ts";
import { table } from "../kit/table.ts";
import { paint, paragraphs, wrap } from "../kit/text.ts";
import { accountTable, cacheNote, missList } from "./cache.ts";
import { CATEGORY_NAMES } from "./categories.ts";
import type { ContextView } from "./columns.ts";
import { compactionList } from "./compactions.ts";
import {
  categoryList,
  commandList,
  fileList,
  itemList,
  memberList,
  pollingList,
  setupList,
  toolList,
  turnList,
} from "./lists.ts";

const MAIN_LISTS = [categoryList, setupList, commandList, itemList, memberList];
const FURTHER_LISTS = [fileList, turnList, compactionList, pollingList, missList];

/** What the report covers. */
export interface ContextHeading {
  /** The heading of the first family's root, which is shown if there is no other family. */
  root: string[];
  /** "In turn 4", or a period. */
  scope: string | null;
}

type Unformatted = Omit<ContextView, "draw">;

/** "3 compactions and 2 runs of polling (4% of the input)" */
function events({ compactions, polling, totals }: ContextOverview): string[] {
  const [replaced, polls] = [compactions.ranked(), polling.ranked()];
  const [replacements, runs] = [replaced.rows.length + replaced.rest.rows, polls.rows.length + polls.rest.rows];
  const polled = sum(polls.rows, ({ inputTokens }) => inputTokens) + polls.rest.tokens;
  return [
    ...(replacements > 0 ? [plural(replacements, "compaction")] : []),
    ...(runs > 0 ? [`${plural(runs, "run")} of polling (${percent(polled, totals.usage.input)} of the input)`] : []),
  ];
}

function summary(overview: ContextOverview, scope: string | null): string {
  const { totals, familyCount, threadCount, cost } = overview;
  if (familyCount === 0 && !scope) return "No session was selected.";
  if (totals.recordedRequests === 0) return scope ? `${scope}, no usage was recorded.` : "No usage recorded.";
  const within =
    familyCount > 1
      ? ` in ${plural(familyCount, "session")}`
      : threadCount > 1
        ? ` in ${grouped(threadCount)} threads`
        : "";
  const [most] = overview.categories.ranked();
  const mostly = most
    ? `, of which ${percent(most.carriedTokens, totals.usage.input)} went to ${CATEGORY_NAMES[most.category]}`
    : "";
  const happened = events(overview);
  return [
    `${scope ? `${scope}, ` : ""}${requestsInWords(totals)}${within} read ${grouped(totals.usage.input)} input tokens${mostly}.`,
    happened.length > 0 && `That includes ${listed(happened)}.`,
    cost && `With the output they cost ${costCell(cost)}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

const CARRIED = "An item is paid for again in every request that carries it.";

/** One report for all that was selected: a thread, a family, or many sessions. */
export function contextReport(unformatted: Unformatted, { root, scope }: ContextHeading): string[] {
  const { screen, overview, verbose } = unformatted;
  const view: ContextView = { ...unformatted, draw: (columns, rows) => table(screen, columns, rows) };
  const { totals, cost, familyCount, threadCount } = overview;
  const opening = paragraphs(familyCount === 1 ? root : [], wrap(screen, summary(overview, scope)));
  if (totals.recordedRequests === 0) return opening;
  const notes = [
    CARRIED,
    cacheNote(overview),
    cost && costNote(cost),
    verbose ? "--limit N shows more rows." : "--verbose adds files, turns, compactions, polling and cache misses.",
    `\`inspect show ${threadCount > 1 ? "THREAD" : "SESSION"} LINE\` prints a line, and \`inspect savings\` says what to change.`,
  ];
  return paragraphs(
    opening,
    ...[...MAIN_LISTS, accountTable, ...(verbose ? FURTHER_LISTS : [])].map((section) => section(view)),
    wrap(screen, notes.filter(Boolean).join(" ")).map((line) => paint(screen, "dim", line)),
  );
}

/** What one pastes into a pull request. Without `content` it holds nothing of the conversation. */
export function contextMarkdown(
  unformatted: Unformatted,
  scope: string | null,
  { content, codexTools }: { content: boolean; codexTools: ReadonlySet<string> },
): string[] {
  const { overview } = unformatted;
  const view: ContextView = { ...unformatted, verbose: false, draw: markdownRows };
  const opening = [markdownText(summary(overview, scope))];
  if (overview.totals.recordedRequests === 0) return opening;
  const outputs = content ? [commandList(view), itemList(view)] : [toolList(view, codexTools)];
  const lists = [categoryList(view), setupList(view, content), ...outputs, accountTable(view)];
  const notes = [CARRIED, cacheNote(overview), overview.cost && costNote(overview.cost)];
  return paragraphs(opening, ...lists, [markdownText(notes.filter(Boolean).join(" "))]);
}
