import {
  type CallKind,
  type Category,
  type ItemEntry,
  type ItemSize,
  LABEL_CHARACTERS,
} from "../../../model/history.ts";
import type { Request } from "../../../model/request.ts";
import type { Source } from "../../../model/source.ts";
import type { Turn } from "../../../model/turn.ts";

/** One part of one item of the conversation, and what it cost to carry. */
export interface ContextItem {
  category: Category;
  /** Its size when it entered the context. */
  tokens: number;
  /** What the charged requests together paid for it. */
  carriedTokens: number;
  /** How many of them carried it. */
  requests: number;
  /** The places of the first and the last of them among the samples. */
  firstSample: number;
  lastSample: number;
  /** Null for what no line holds. */
  source: Source | null;
  turn: Turn | null;
  call: CallKind | null;
  /** The line of its call, or 0. */
  callLine: number;
  /** See `ItemSize`. */
  bytes: number;
  name: string | null;
  server: string | null;
  label: string | null;
}

/** An item's place in the context. */
export interface HeldItem {
  readonly item: ContextItem;
  readonly size: ItemSize;
  readonly writtenBy: Request | null;
  /** Its line, or that of the request in which it was first seen. */
  readonly at: Source;
  /** Its size now. */
  tokens: number;
  /** The number of charged requests when `carriedTokens` was last brought up to date. Null while it is not in. */
  paidUpTo: number | null;
}

type Origin = Pick<ItemEntry, "turn" | "call" | "writtenBy"> & { source: Source | null; callLine?: number };

export function shortened(label: string | null): string | null {
  if (label === null || label.length <= LABEL_CHARACTERS) return label;
  const splitsPair = (label.codePointAt(LABEL_CHARACTERS - 2) ?? 0) > 0xffff;
  return `${label.slice(0, LABEL_CHARACTERS - (splitsPair ? 2 : 1))}…`;
}

export function heldItem(
  size: ItemSize,
  { source, turn, call, callLine = 0, writtenBy }: Origin,
  at: Source,
): HeldItem {
  const { category, bytes, name, server } = size;
  const label = shortened(size.label);
  const item = {
    category,
    tokens: 0,
    carriedTokens: 0,
    requests: 0,
    firstSample: 0,
    lastSample: 0,
    source,
    turn,
    call,
    callLine,
    bytes,
    name,
    server,
    label,
  };
  return { item, size, writtenBy, at, tokens: 0, paidUpTo: null };
}

/** An item for tokens that no line holds. */
export function unseenItem(category: Category, turn: Turn | null, at: Source): HeldItem {
  const size = { category, weight: 0, ceiling: 0, bytes: 0, name: null, server: null, label: null };
  return heldItem(size, { source: null, turn, call: null, writtenBy: null }, at);
}

/** Marks an item as the parent thread's, unless it is among the instructions, which every thread has. */
export function inherit({ item }: HeldItem): void {
  if (item.category === "instructions") return;
  item.category = "inherited";
  item.turn = null;
}
