import type { Source, Time } from "./source.ts";

/** One record as Codex wrote it, for a person to read. */
export interface RawRecord {
  /** For example `event_msg` and `token_count`. */
  types: string[];
  at: Time;
  /** What is left to say once the types and the time are known. */
  fields: Readonly<Record<string, unknown>>;
  whole: unknown;
}

export interface RawLine {
  source: Source;
  /** More than one where records were written with no line break between them. */
  records: RawRecord[];
  /** The line as it stands, if it is anything other than one whole record. */
  text: string | null;
}
