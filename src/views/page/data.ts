// What the page's script is given. Everything is counted and worded already: the script sorts, formats and draws.
// A row names a row of another list by its index. A figure that is not known is null.

/** The first and the last of some requests of one thread. */
export type Stretch = [first: number, last: number];

export interface Counts {
  requests: number;
  input: number | null;
  cached: number | null;
  uncached: number | null;
  cacheWrite: number | null;
  output: number | null;
  reasoning: number | null;
  total: number | null;
  /** With `--cost`: the dollars that have a price, and how to show them. A `+` marks a lower bound. */
  cost: number | null;
  costText: string;
}

export interface PageLine {
  /** An index into `PageData.files`. */
  file: number;
  line: number;
}

export interface PageFile {
  /** Follows "line 12 of": "the rollout", "subagent 2", "the capture". */
  name: string;
  /** Whether it is the rollout of a lone session, which a bare line number means. */
  isMain: boolean;
  /** The command that shows one of its lines, but for the line's number. */
  command: string;
}

export interface ThreadRow extends Counts {
  name: string;
  /** What follows the number of one of its turns or requests: " of subagent 2". Empty for a lone session's own. */
  suffix: string;
  window: number | null;
  /** What Codex itself shows as "tokens used". */
  codexShows: number | null;
  turns: number;
  firstTurn: number | null;
  firstRequest: number;
}

export interface TimeParts {
  ms: number | null;
  modelMs: number | null;
  toolsMs: number | null;
  waitingMs: number | null;
  otherMs: number | null;
}

/** In the order of the waterfall, so a child thread's turn follows the turn that it stands under. */
export interface TurnRow extends Counts, TimeParts, PageLine {
  thread: number;
  number: number;
  parent: number | null;
  /** With `--content`, the prompt. */
  label: string;
  notes: string;
  /** For a turn that failed: why, and the line that ends it. */
  failure: { why: string; end: PageLine | null } | null;
  models: string;
  startedAt: number | null;
  /** When its outermost turn began. The times of its spans count from there. */
  originAt: number;
  contextLeft: number | null;
  firstRequest: number;
  firstSpan: number;
  lastSpan: number;
  /** With `--content`: what the user typed while it ran, and the last answer. */
  steering: string;
  answer: string;
}

/** In the order of the threads and their turns. */
export interface RequestRow extends Counts, PageLine {
  turn: number;
  /** As in every command: `4.2`. */
  number: string;
  notes: string;
  settings: string;
  tools: string;
  /** Why it has no usage, if it has none. */
  missing: string;
  span: number;
  /** Its place among the requests with usage, as they were sent. Turns overlap where two processes wrote at once. */
  sample: number | null;
  /** If it was sent without most of the conversation, the only items that it carried. */
  onlyItems: [item: number, tokens: number][] | null;
  /** Its input, in the order of `PageData.categories`. */
  parts: number[];
}

export interface SpanRow extends PageLine {
  kind: "turn" | "sample" | "compact" | "install" | "tool";
  label: string;
  depth: number;
  turn: number;
  request: number | null;
  /** From the start of the outermost turn. */
  startMs: number | null;
  ms: number | null;
  inferred: boolean;
  /** Before a tool began to run: the whole wait, and the part of it that was for a person. */
  waitedMs: number | null;
  personMs: number | null;
  tokens: number | null;
  error: string;
  /** For a tool call, with `--content`: the start of its arguments and of its output. */
  arguments: string | null;
  result: string | null;
}

export interface ItemRow {
  category: number;
  label: string;
  /** Its size when it entered the context, and each later size with the `sample` from which that holds. */
  tokens: number;
  resizes: [sample: number, tokens: number][] | null;
  carried: number;
  requests: number;
  /** Where it comes from: the request that wrote it or called its tool, or else the first of its turn to carry it. */
  turn: number;
  request: number | null;
  /** The span of the call that it makes or answers. */
  call: number | null;
  /** For a tool's output, an index into `PageData.tools`. */
  tool: number | null;
  /** The first and the last request that carried it. */
  first: number;
  last: number;
  /** Null for what no line holds. */
  file: number | null;
  line: number | null;
  /** With `--content`, the start of its text, unless its call's span has that. */
  text: string;
  /** Why no page could have its text. Empty for an item that has some. */
  whyNoText: string;
}

export interface MissRow {
  turn: number;
  request: number;
  missed: number;
  cause: string;
  cachedPart: string;
  pauseMs: number | null;
}

/** A run of requests that did nothing but poll, from `request` to `last`. */
export interface PollRow {
  turn: number;
  request: number;
  last: number;
  label: string;
  requests: number;
  input: number;
}

export interface CompactionRow {
  turn: number;
  /** Null for a new context window, which Codex begins without asking for a summary. */
  request: number | null;
  /** "remote, in the turn", or as much of that as is known. */
  kind: string;
  /** Why it failed, if it did. */
  failure: string;
  /** Null if nothing was installed. */
  install: PageLine | null;
  before: number | null;
  /** The input of the next request, which is the first to read what was installed. */
  after: number | null;
  next: number | null;
  estimate: number | null;
  /** Adds up to `after`. */
  kept: Slice[];
}

/** Its line is in the capture. */
export interface NoticeRow extends PageLine {
  turn: number;
  request: number | null;
  at: number | null;
  useCases: string;
  reasons: string;
  offer: string;
  wait: string;
}

/** A part of a whole. `colour` names a variable of the style sheet. */
export interface Slice {
  name: string;
  colour: string;
  amount: number;
}

export interface ToolRow {
  label: string;
  outputs: number;
  tokens: number;
  carried: number;
}

export interface HighlightRow {
  text: string;
  isFailure: boolean;
  turns: number[];
  /** The list that shows more. */
  list: "turns" | "context" | "cache" | "time";
}

/** A change and what it would have saved, or a drain and what it took, as `inspect savings` words it. */
export interface AdviceRow {
  title: string;
  effect: string;
  config: string | null;
  note: string;
}

export interface LimitRow {
  text: string;
  readings: [at: number, percent: number][];
}

export interface FigureAccount {
  title: string;
  /** Its name in `inspect explain`. */
  code: string;
  value: number;
  steps: { amount: string; text: string; where: string; unexplained: boolean }[];
}

/** Why other figures for one thread differ from its recorded usage. */
export interface ExplanationRow {
  title: string;
  /** What Codex shows, and in a few words why. */
  summary: string;
  accounts: FigureAccount[];
  notes: string[];
}

export interface FindingRow extends PageLine {
  code: string;
  isWarning: boolean;
  text: string;
  help: string;
}

/** The lists that grow with the session. */
export interface Lists {
  turns: TurnRow;
  requests: RequestRow;
  spans: SpanRow;
  items: ItemRow;
}

export type PackedLists = { [Name in keyof Lists]: Packed<Lists[Name]> };

export interface PageData {
  title: string;
  subtitle: string;
  startedAt: number | null;
  hasContent: boolean;
  files: PageFile[];
  totals: Counts & Pick<ThreadRow, "turns" | "codexShows"> & { unrecordedRequests: number };
  time: TimeParts;
  /** What all requests carried, in the order in which the chart stacks it. */
  categories: Slice[];
  uncached: Slice[];
  /** All tokens, by what started their turns. Empty if the user started every turn but those of child threads. */
  triggers: Slice[];
  cacheNote: string;
  threads: ThreadRow[];
  tools: ToolRow[];
  misses: MissRow[];
  polls: PollRow[];
  compactions: CompactionRow[];
  notices: NoticeRow[];
  noticeNote: string;
  highlights: HighlightRow[];
  advice: AdviceRow[];
  adviceNote: string;
  limits: LimitRow[];
  explanations: ExplanationRow[];
  findings: FindingRow[];
  footnotes: string[];
}

type Column<Value> = Value[] | { values: Value[]; picks: number[] };

/** A long list is written field by field, so that no key is repeated, and a value that recurs is written only once. */
export type Packed<Row> = { [Key in keyof Row]?: Column<Row[Key]> };

function packColumn<Value>(all: Value[]): Column<Value> {
  const values = [...new Set(all)];
  if (values.length > all.length / 4) return all;
  const places = new Map(values.map((value, index) => [value, index]));
  return { values, picks: all.map((value) => places.get(value) ?? 0) };
}

export function pack<Row extends object>(rows: readonly Row[]): Packed<Row> {
  const keys = Object.keys(rows[0] ?? {}) as (keyof Row)[];
  return Object.fromEntries(keys.map((key) => [key, packColumn(rows.map((row) => row[key]))])) as Packed<Row>;
}

/** Gives each row its `index` too. */
export function unpack<Row extends object>(packed: Packed<Row>): (Row & { index: number })[] {
  const columns = Object.entries(packed as Record<string, Column<unknown>>).map(
    ([key, column]) => [key, Array.isArray(column) ? column : column.picks.map((pick) => column.values[pick])] as const,
  );
  // Rows that begin as copies of one object share its shape, and are filled several times as fast.
  const blank = Object.fromEntries(columns.map(([key]) => [key, null]));
  return (columns[0]?.[1] ?? []).map((_, index) => {
    const row: Record<string, unknown> = { ...blank, index };
    for (const [key, values] of columns) row[key] = values[index];
    return row as Row & { index: number };
  });
}
