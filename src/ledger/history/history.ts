import type { HistoryEntry, ItemSize } from "../../model/history.ts";
import type { Request } from "../../model/request.ts";
import type { Source } from "../../model/source.ts";
import type { ToolCall } from "../../model/tool-call.ts";
import type { Turn } from "../../model/turn.ts";

/** Where an item stands, and what it belongs to. */
export interface ItemOrigin {
  source: Source;
  turn: Turn | null;
  /** The request whose response it is part of. Null for what the model was given. */
  writtenBy: Request | null;
  call: ToolCall | null;
}

/** Lists what entered and left one thread's context, and the requests in between, in the order of the file. */
export class History {
  private readonly list: HistoryEntry[] = [];

  /** Without `keepsItems` nothing is listed, which spares the commands that never look at items. */
  constructor(private readonly keepsItems: boolean) {}

  /** One line of the rollout gives an entry for each of its parts. */
  addItem(sizes: readonly ItemSize[], { source, turn, writtenBy, call }: ItemOrigin): void {
    for (const size of sizes) this.add({ kind: "item", size, source, turn, writtenBy, call });
  }

  addRequest(request: Request): void {
    this.add({ kind: "request", request });
  }

  /** Codex replaced the whole history with these items. */
  install(items: ItemSize[], source: Source, turn: Turn): void {
    this.add({ kind: "install", items, source, turn });
  }

  rollBack(turns: Turn[]): void {
    this.add({ kind: "rollback", turns });
  }

  /** Codex writes a prompt's item before the `user_message` event, which in older versions opens the turn. */
  claimPrompt(turn: Turn): void {
    const last = this.list.at(-1);
    if (last?.kind !== "item" || last.writtenBy || last.call) return;
    for (let index = this.list.length - 1; ; index--) {
      const part = this.list[index];
      if (part?.kind !== "item" || part.source !== last.source) return;
      part.turn = turn;
    }
  }

  /** Given a test for lines that were copied from a parent, the list marks where the thread's own work begins. */
  entries(isCopied: ((source: Source) => boolean) | null): HistoryEntry[] {
    if (!isCopied || this.list.length === 0) return this.list;
    const first = this.list.findIndex((entry) => {
      if (entry.kind === "request") return !isCopied(entry.request.source);
      return "source" in entry && !isCopied(entry.turn?.source ?? entry.source);
    });
    return this.list.toSpliced(first === -1 ? this.list.length : first, 0, { kind: "own-work" });
  }

  private add(entry: HistoryEntry): void {
    if (this.keepsItems) this.list.push(entry);
  }
}
