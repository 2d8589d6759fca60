import type { EventBody } from "../../model/events.ts";
import { type Need, type ReadOptions, readsCalls } from "../../model/needs.ts";
import type { JsonObject } from "../json.ts";
import type { ScannedLine } from "./fast/scanned.ts";

/** `value` is the object that holds the type's name, and `outer` the one around it. Null means nothing to report. */
export type Decode = (value: JsonObject, options: ReadOptions, outer: JsonObject) => EventBody | null;

/** What the fast path made of a line: an event, nothing, or a request to parse the line in full. */
export type Skimmed = EventBody | null | "parse";

/** The same answer for every line of a type, or a function that looks at the line. */
export type Rule = Skimmed | ((line: ScannedLine) => Skimmed);

export const applied = (rule: Rule, line: ScannedLine): Skimmed => (typeof rule === "function" ? rule(line) : rule);

/**
 * A cheaper way to the event that `decode` gives, chosen once for each set of options. `decodeRecord` runs this one
 * decoder on a whole record, envelope included. The ready-made ones are in fast/shortcuts.ts.
 */
export type Shortcut = (options: ReadOptions, decodeRecord: (record: JsonObject) => EventBody | null) => Rule;

/** How to read one type of record. */
export interface Decoder {
  /** Whether a command with these needs has any use for the record. */
  isWanted(needs: readonly Need[]): boolean;
  decode: Decode;
  /** Without one, every line of the type is parsed in full. */
  shortcut: Shortcut | null;
}

export type Decoders = Readonly<Record<string, Decoder>>;

/** The decoders of one subject, by the name in `type`. Several subjects may each read the same type of record. */
export interface DecoderSet {
  /** Types of whole records, such as `turn_context`. */
  records?: Decoders;
  /** Types inside `event_msg`, such as `token_count`. */
  events?: Decoders;
  /** Types inside the event `item_completed`, which paginated history writes in place of the older events. */
  completedItems?: Decoders;
  /** Types inside `response_item`: what the model read or wrote. */
  responseItems?: Decoders;
}

const wantedIf =
  (isWanted: Decoder["isWanted"]) =>
  (decode: Decode, shortcut: Shortcut | null = null): Decoder => ({ isWanted, decode, shortcut });

export const always = wantedIf(() => true);
export const forHistory = wantedIf((needs) => needs.includes("history"));
export const forCalls = wantedIf(readsCalls);
export const forGoals = wantedIf((needs) => needs.includes("goals"));
