import type { EventBody } from "../../model/events.ts";
import type { CallKind, HistoryEntry, ItemList, RequestEntry, SetupKind } from "../../model/history.ts";
import { type Item, NO_FINGERPRINT, type SetupPart, WAITING } from "../../model/item-events.ts";
import type { Request } from "../../model/request.ts";
import type { Source } from "../../model/source.ts";
import type { ToolCall } from "../../model/tool-call.ts";
import type { Turn } from "../../model/turn.ts";
import type { EventPlace } from "../moment.ts";
import { CallKinds, type Outcomes, withOutcome } from "./call-kinds.ts";
import { PackedItems } from "./item-list.ts";

const PROMPT: HistoryEntry = { kind: "prompt" };

/** A call whose output has not come yet. */
interface OpenCall {
  outcomes: Outcomes;
  label: string | null;
  server: string | null;
  request: Request;
}

/** Remembers the instructions, tools and settings that were in force, to tell when they change. */
class Setup {
  private readonly values = new Map<string, string>();

  /** Takes the parts that a line states, and gives the kinds of those that differ from before. */
  update(parts: readonly SetupPart[]): SetupKind[] {
    const changed: SetupKind[] = [];
    for (const { name, kind, value } of parts) {
      const known = this.values.get(name);
      if (value === known) continue;
      if (value === null || known !== undefined) changed.push(kind);
      if (value === null) this.values.delete(name);
      else this.values.set(name, value);
    }
    return changed;
  }
}

/** Notes what enters and leaves a thread's context, and the requests that carry it. */
export class History {
  private readonly all: HistoryEntry[] = [];
  private readonly packed = new PackedItems();
  private readonly setup = new Setup();
  private readonly callKinds = new CallKinds();
  private readonly openCalls = new Map<ToolCall, OpenCall>();
  /** Codex counts a rollback in messages from the user or an agent, and some of those stand in the middle of a turn. */
  private readonly rollbackPoints: { turn: Turn; inTurn: Source | null }[] = [];
  private latest: RequestEntry | null = null;
  /** The first part of the latest item, while that item may turn out to be a turn's prompt. */
  private promptStart: number | null = null;

  get items(): ItemList {
    return this.packed;
  }

  /** Takes every event of the thread. `call` is the tool call that an item makes or answers. */
  accept(event: EventBody, place: EventPlace, call: ToolCall | null): void {
    switch (event.kind) {
      case "item":
        if (event.role === "result") this.addResult(event, place, call);
        else this.addItem(event, place, call);
        if (event.sender === "agent") this.addRollbackPoint(place);
        break;
      case "prompt":
        this.all.push(PROMPT);
        this.addRollbackPoint(place);
        break;
      case "effort-appended":
        this.all.push(event);
        break;
      case "setup":
        for (const kind of this.setup.update(event.parts)) this.all.push({ kind: "setup-change", of: kind });
        break;
      case "compacted": {
        const { source, turn } = place;
        if (turn) this.all.push({ kind: "install", itemsBefore: this.mark(), items: event.items, source, turn });
        break;
      }
    }
  }

  /** Comes before the event that first shows the request. */
  requestBegan(request: Request): void {
    this.latest = {
      kind: "request",
      itemsBefore: this.mark(),
      request,
      callLine: 0,
      call: null,
      fingerprint: NO_FINGERPRINT,
      search: null,
    };
    this.all.push(this.latest);
  }

  /** A turn has got its first prompt. Before Codex 0.125 the prompt's item stands before the event that opens the turn. */
  prompted(turn: Turn): void {
    const { packed } = this;
    for (let index = this.promptStart ?? packed.length; index < packed.length; index++) packed.moveToTurn(index, turn);
  }

  /** A rollback or a revert has undone these turns, the newest first. Only a rollback gives a `count`. */
  rolledBack(turns: Turn[], count = 0): void {
    const [point] = count > 0 ? this.rollbackPoints.splice(-count) : [];
    const from = point?.inTurn ?? (point && point.turn !== turns.at(-1) ? point.turn.source : null);
    this.all.push({ kind: "rollback", itemsBefore: this.mark(), turns, from });
  }

  /** `isCopied` is given if the thread begins with a copy of another's history. */
  entries(isCopied: ((source: Source) => boolean) | null): HistoryEntry[] {
    const { all, packed } = this;
    if (!isCopied) return all;
    const isOwn = ({ turn, source }: { turn: Turn | null; source: Source }) => !isCopied(turn?.source ?? source);
    let itemsBefore = 0;
    while (itemsBefore < packed.length && !isOwn(packed.at(itemsBefore))) itemsBefore++;
    const first = all.findIndex((entry) => {
      if (!("itemsBefore" in entry)) return false;
      if (entry.itemsBefore > itemsBefore) return true;
      return entry.kind === "request" ? !isCopied(entry.request.source) : entry.kind === "install" && isOwn(entry);
    });
    const next = all[first];
    if (next && "itemsBefore" in next) itemsBefore = Math.min(itemsBefore, next.itemsBefore);
    return all.toSpliced(next ? first : all.length, 0, { kind: "own-work", itemsBefore });
  }

  private addRollbackPoint({ turn, source }: EventPlace): void {
    if (turn)
      this.rollbackPoints.push({ turn, inTurn: turn.requests.some(({ phase }) => phase === "sample") ? source : null });
  }

  /** Gives the place among the items for a new entry. */
  private mark(): number {
    this.promptStart = null;
    return this.packed.length;
  }

  private addItem(event: Item, { source, turn, writtenBy }: EventPlace, call: ToolCall | null): void {
    const sizes = event.detail?.sizes;
    // Without sizes only some calls are read, and nothing asks for their kinds.
    const outcomes = call && sizes?.length ? this.callKinds.of(call) : null;
    const kind = outcomes?.unknown ?? null;
    if (event.role === "call" && this.latest?.request === writtenBy) addCall(this.latest, event, source, kind);
    if (!sizes?.length) return;
    if (call && outcomes && writtenBy && !call.hosted)
      this.openCalls.set(call, {
        outcomes,
        label: sizes[0]?.label ?? null,
        server: sizes[0]?.server ?? null,
        request: writtenBy,
      });
    this.promptStart = event.role === "input" ? this.packed.length : null;
    for (const size of sizes) {
      this.packed.add(size, {
        source,
        turn,
        request: writtenBy,
        call: kind,
        callLine: call ? source.line : 0,
        label: size.label,
      });
    }
  }

  private addResult({ detail }: Item, { source, turn }: EventPlace, call: ToolCall | null): void {
    if (!detail?.sizes.length) return;
    const open = call && this.openCalls.get(call);
    if (call) this.openCalls.delete(call);
    this.promptStart = null;
    const kind = open ? withOutcome(open.outcomes, call.outcome) : null;
    const origin = {
      source,
      turn,
      request: open?.request ?? null,
      callLine: call?.source.line ?? 0,
      call: kind,
      label: open?.label ?? null,
    };
    for (const size of detail.sizes) this.packed.add(open?.server ? { ...size, server: open.server } : size, origin);
  }
}

function addCall(
  entry: RequestEntry,
  { searchesWeb, fingerprint = NO_FINGERPRINT }: Item,
  source: Source,
  call: CallKind | null,
): void {
  if (searchesWeb) {
    entry.search ??= { source, call };
  } else if (entry.callLine === 0) {
    entry.callLine = source.line;
    entry.call = call;
    entry.fingerprint = fingerprint;
  } else {
    const hasLongCall = fingerprint === NO_FINGERPRINT || entry.fingerprint === NO_FINGERPRINT;
    if (fingerprint === WAITING && entry.fingerprint === WAITING) return;
    entry.fingerprint = hasLongCall ? NO_FINGERPRINT : (Math.imul(entry.fingerprint, 31) + fingerprint) | 1;
  }
}
