import type { EventBody } from "../../model/events.ts";
import type { HistoryEntry } from "../../model/history.ts";
import type { Request } from "../../model/request.ts";
import type { Source } from "../../model/source.ts";
import type { ToolCall } from "../../model/tool-call.ts";
import type { Turn } from "../../model/turn.ts";
import type { Place } from "../place.ts";

const MOST_PARTS_OF_A_PROMPT = 64;

/** Notes what enters and leaves a thread's context, and the requests that carry it. */
export class History {
  private readonly all: HistoryEntry[] = [];

  /** Takes every event of the thread. `call` is the tool call that an item makes or answers. */
  accept(event: EventBody, place: Place, call: ToolCall | null): void {
    const { source, turn, writtenBy } = place;
    if (event.kind === "item") {
      for (const size of event.detail?.sizes ?? [])
        this.all.push({ kind: "item", size, source, turn, writtenBy, call });
    } else if (event.kind === "compacted" && turn) {
      this.all.push({ kind: "install", items: event.items, source, turn });
    }
  }

  /** Comes before the event that first shows the request. */
  requestBegan(request: Request): void {
    this.all.push({ kind: "request", request });
  }

  /** A turn has got its first prompt. The prompt's item stands before the event that opens the turn. */
  prompted(turn: Turn): void {
    const last = this.all.at(-1);
    if (last?.kind !== "item" || last.writtenBy || last.call) return;
    for (const entry of this.all.slice(-MOST_PARTS_OF_A_PROMPT)) {
      if (entry.kind === "item" && entry.source === last.source) entry.turn = turn;
    }
  }

  /** A rollback or a revert has undone these turns. */
  rolledBack(turns: Turn[]): void {
    this.all.push({ kind: "rollback", turns });
  }

  /** `isCopied` is given if the thread begins with a copy of another's history. */
  entries(isCopied: ((source: Source) => boolean) | null): HistoryEntry[] {
    const { all } = this;
    if (!isCopied || all.length === 0) return all;
    const first = all.findIndex((entry) =>
      entry.kind === "request"
        ? !isCopied(entry.request.source)
        : "source" in entry && !isCopied(entry.turn?.source ?? entry.source),
    );
    return all.toSpliced(first === -1 ? all.length : first, 0, { kind: "own-work" });
  }
}
