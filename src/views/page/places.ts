import type { PlacedTurn } from "../../model/family.ts";
import type { Need, TimelineNeeds } from "../../model/needs.ts";
import type { Request } from "../../model/request.ts";
import type { Source } from "../../model/source.ts";
import type { Thread } from "../../model/thread.ts";
import type { ToolCall } from "../../model/tool-call.ts";
import { requestsOf } from "../../model/totals.ts";
import type { Turn } from "../../model/turn.ts";
import { entryOf } from "../../support/collections.ts";
import { type Timeline, type TimelineRow, timelinesOf } from "../trace/rows.ts";
import type { PageLine } from "./data.ts";

const placesOf = <T>(values: readonly T[]): Map<T, number> => new Map(values.map((value, index) => [value, index]));

export interface PlacedRow extends PlacedTurn<TimelineNeeds> {
  row: TimelineRow;
  /** When its outermost turn began. */
  originMs: number;
}

/** Puts a session's parts in the page's order, and knows the index of each. */
export class Places {
  readonly requests: Request[];
  readonly spans: PlacedRow[] = [];
  /** Each turn with the first and the last of the spans that stand under it. */
  readonly turns: (PlacedTurn<TimelineNeeds> & { firstSpan: number; lastSpan: number; originMs: number })[] = [];
  /** The files that a line was asked for, each with its index. */
  readonly files = new Map<string, number>();
  private readonly ofThreads: Map<Thread, number>;
  private readonly ofTurns: Map<Turn, number>;
  private readonly ofRequests: Map<Request, number>;
  private readonly ofCalls: Map<ToolCall | null, number>;

  constructor(readonly threads: readonly Thread<Need>[]) {
    for (const timeline of timelinesOf(threads)) this.add(timeline);
    this.requests = threads.flatMap(({ turns }) => requestsOf(turns));
    this.ofThreads = placesOf(threads);
    this.ofTurns = placesOf(this.turns.map(({ turn }) => turn));
    this.ofRequests = placesOf(this.requests);
    this.ofCalls = placesOf(this.spans.map(({ row }) => row.call));
  }

  thread = (thread: Thread): number => this.ofThreads.get(thread) ?? 0;
  turn = (turn: Turn): number => this.ofTurns.get(turn) ?? 0;
  request = (request: Request | undefined): number => (request && this.ofRequests.get(request)) ?? 0;
  span = (call: ToolCall): number => this.ofCalls.get(call) ?? 0;
  /** False for what a thread inherited. */
  hasTurn = (turn: Turn): boolean => this.ofTurns.has(turn);
  hasRequest = (request: Request): boolean => this.ofRequests.has(request);
  line = ({ file, line }: Source): PageLine => ({ file: entryOf(this.files, file, () => this.files.size), line });

  private add({ rows, startMs: originMs }: Timeline): void {
    let open: { depth: number; placed: Places["turns"][number] }[] = [];
    for (const row of rows) {
      const { thread, turn, depth } = row;
      const span = this.spans.push({ thread, turn, row, originMs }) - 1;
      open = open.filter((outer) => outer.depth < depth);
      if (row.kind === "turn") {
        const placed = { thread, turn, firstSpan: span, lastSpan: span, originMs };
        this.turns.push(placed);
        open.push({ depth, placed });
      }
      for (const { placed } of open) placed.lastSpan = span;
    }
  }
}
