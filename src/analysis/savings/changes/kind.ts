import type { ReplayRules } from "../replay.ts";

/** One thing that a user can change. A new kind is one file in this folder, and one entry in `CHANGE_KINDS`. */
export interface ChangeKind {
  /** What stands before the `=` of `--try`. */
  key: string;
  /** Whether the key is one of `config.toml`. Otherwise the change is a habit. */
  isSetting: boolean;
  /** What a value looks like, for the message that refuses another. */
  takes: string;
  /** The values that may be recommended, the gentlest first. Work would suffer below the last. */
  values: readonly string[];
  /** Null if the text is no value of this kind. */
  rules(value: string): ReplayRules | null;
  /** What to do, as an instruction. */
  title(value: string): string;
  givesUp: string;
  /** Whether anyone has measured what a model fetches again after this change. If not, its saving is a ceiling. */
  refetchIsMeasured: boolean;
}

/** As TOML writes one, where `150_000` is 150000. */
export const wholeNumberIn = (value: string): number | null =>
  /^\d{1,15}$/.test(value.replaceAll("_", "")) ? Number(value.replaceAll("_", "")) : null;
