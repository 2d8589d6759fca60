import type { EventBody } from "../../model/events.ts";
import { type HistoryEntry, NO_ITEMS, type RequestEntry } from "../../model/history.ts";
import { type Item, NO_FINGERPRINT, type SetupPart } from "../../model/item-events.ts";
import type { Request } from "../../model/request.ts";
import type { Source } from "../../model/source.ts";
import type { ToolCall } from "../../model/tool-call.ts";
import type { Turn } from "../../model/turn.ts";
import type { Place } from "../place.ts";

const PROMPT: HistoryEntry = { kind: "prompt" };

/** Notes what enters and leaves a thread's context, and the requests that carry it. */
export class History {
  private readonly all: HistoryEntry[] = [];
  readonly items = NO_ITEMS;
  private latest: RequestEntry | null = null;
  /** The last known value of each part of the setup, by its name. */
  private readonly setupValues = new Map<string, string>();

  /** Takes every event of the thread. `call` is the tool call that an item makes or answers. */
  accept(event: EventBody, place: Place, call: ToolCall | null): void {
    switch (event.kind) {
      case "item":
        this.addItem(event, place, call);
        break;
      case "prompt":
        this.all.push(PROMPT);
        break;
      case "setup":
        this.compareSetup(event.parts);
        break;
      case "compacted":
        if (place.turn) this.all.push({ kind: "install", items: event.items, source: place.source, turn: place.turn });
        break;
    }
  }

  /** Comes before the event that first shows the request. */
  requestBegan(request: Request): void {
    this.latest = { kind: "request", request, firstCall: null, fingerprint: NO_FINGERPRINT, search: null };
    this.all.push(this.latest);
  }

  /** A turn has got its first prompt. Before Codex 0.125 the prompt's item stands before the event that opens the turn. */
  prompted(turn: Turn): void {
    let index = this.all.length - (this.all.at(-1) === PROMPT ? 2 : 1);
    const last = this.all[index];
    if (last?.kind !== "item" || last.writtenBy || last.call) return;
    for (let part = this.all[index]; part?.kind === "item" && part.source === last.source; part = this.all[--index]) {
      part.turn = turn;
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

  private addItem(event: Item, place: Place, call: ToolCall | null): void {
    if (event.role === "call" && this.latest?.request === place.writtenBy) addCall(this.latest, event, place.source);
    if (!event.detail) return;
    const { source, turn, writtenBy } = place;
    for (const size of event.detail.sizes) this.all.push({ kind: "item", size, source, turn, writtenBy, call });
  }

  private compareSetup(parts: readonly SetupPart[]): void {
    for (const { name, kind, value } of parts) {
      const known = this.setupValues.get(name);
      if (value === known) continue;
      if (value === null || known !== undefined) this.all.push({ kind: "setup-change", of: kind });
      if (value === null) this.setupValues.delete(name);
      else this.setupValues.set(name, value);
    }
  }
}

function addCall(entry: RequestEntry, { searchesWeb, fingerprint = NO_FINGERPRINT }: Item, source: Source): void {
  if (searchesWeb) {
    entry.search ??= source;
  } else if (entry.firstCall === null) {
    entry.firstCall = source;
    entry.fingerprint = fingerprint;
  } else {
    const hasLongCall = fingerprint === NO_FINGERPRINT || entry.fingerprint === NO_FINGERPRINT;
    entry.fingerprint = hasLongCall ? NO_FINGERPRINT : (Math.imul(entry.fingerprint, 31) + fingerprint) | 1;
  }
}
