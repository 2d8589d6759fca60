// A guess at the tokens in a text. Tokens follow runs of letters, digits and symbols far more closely than they follow
// length. The guess only has to weigh items against each other, since their sum is recorded.

const KINDS = ["end", "symbol", "line-break", "lower", "upper", "digit", "blank", "other"] as const;
type Kind = (typeof KINDS)[number];

/** Every character outside ASCII is looked up as this one. */
const NOT_ASCII = 0x80;

function kindOf(code: number): Kind {
  const character = String.fromCharCode(code);
  if (code === NOT_ASCII) return "other";
  if (/[a-z]/i.test(character)) return character >= "a" ? "lower" : "upper";
  if (/\d/.test(character)) return "digit";
  return /[ \t]/.test(character) ? "blank" : character === "\n" ? "line-break" : "symbol";
}

function runTokens(kind: Kind, length: number, next: Kind): number {
  switch (kind) {
    case "end":
      return 0;
    case "digit":
      return Math.ceil(length / 3);
    case "blank":
      // One blank joins the word or symbol after it, but never a number.
      return (length > 1 ? 1 : 0) + (next === "digit" ? 1 : 0);
    case "other":
      return 0.6 * length;
    case "lower":
    case "upper":
      return Math.max(1, length / 7);
    default: {
      // One symbol joins the word after it, most of the time.
      const joinsWord = length === 1 && kind === "symbol" && (next === "lower" || next === "upper");
      return joinsWord ? 0.3 : Math.max(1, Math.sqrt(length) - 0.8);
    }
  }
}

/** The kind of a run once a character has joined it, or null if the character begins a new run. */
function joined(kind: Kind, next: Kind): Kind | null {
  // A capital and the small letters after it are one word, and line breaks go with the symbols around them.
  if (kind === "upper" && next === "lower") return next;
  if (kind === next) return kind;
  return [kind, next].every((one) => one === "symbol" || one === "line-break") ? "symbol" : null;
}

// Asking those rules for each character took a quarter of the time of `inspect context`, so they are asked once and
// kept in a table. A row stands for a run so far: its kind and length. A column stands for the next character's
// kind. A cell says which row that leads to, and how many tokens it completes.
const LONGEST_RUN = 30;
/** A run that grows past the longest goes back by this much. It is a multiple of three, for the digits. */
const SETBACK = 12;
const ROW = KINDS.length;
const END = KINDS.indexOf("end");
export const STATES = KINDS.length * LONGEST_RUN;

/** The table counts in whole numbers of this part of a token. */
export const UNIT = 1 / 256;

const rowOf = (kind: Kind, length: number): number => (KINDS.indexOf(kind) * LONGEST_RUN + length - 1) * ROW;

function cellFor(kind: Kind, length: number, next: Kind): number {
  const cell = (row: number, tokens: number) => (Math.round(tokens / UNIT) << 16) | row;
  const run = joined(kind, next);
  if (run === null) return cell(rowOf(next, 1), runTokens(kind, length, next));
  if (length < LONGEST_RUN) return cell(rowOf(run, length + 1), 0);
  const shorter = length + 1 - SETBACK;
  return cell(rowOf(run, shorter), runTokens(run, length + 1, "end") - runTokens(run, shorter, "end"));
}

/** V8 treats the tables of a closure as constants, which makes the loop much faster. */
function makeGuesser() {
  const lengths = Array.from({ length: LONGEST_RUN }, (_, index) => index + 1);
  const table = Int32Array.from(
    KINDS.flatMap((kind) => lengths.flatMap((length) => KINDS.map((next) => cellFor(kind, length, next)))),
  );
  const columns = Uint8Array.from({ length: NOT_ASCII + 1 }, (_, code) => KINDS.indexOf(kindOf(code)));
  const cellAt = (row: number, code: number) => table[row + (columns[Math.min(code, NOT_ASCII)] as number)] as number;
  const lastCell = (row: number) => table[row + END] as number;
  function guess(text: string): number {
    let row = 0;
    let units = 0;
    for (let at = 0; at < text.length; at++) {
      const cell = cellAt(row, text.charCodeAt(at));
      row = cell & 0xffff;
      units += cell >> 16;
    }
    return (units + (lastCell(row) >> 16)) * UNIT;
  }
  return { guess, cellAt, lastCell };
}

let guesser: ReturnType<typeof makeGuesser> | undefined;

export function guessTokens(text: string): number {
  guesser ??= makeGuesser();
  return guesser.guess(text);
}

/** The same guess a character at a time, to build other tables from. A state is a number below `STATES`, at first 0. */
export function step(state: number, code: number | "end"): { state: number; units: number } {
  guesser ??= makeGuesser();
  const cell = code === "end" ? guesser.lastCell(state * ROW) : guesser.cellAt(state * ROW, code);
  return { state: (cell & 0xffff) / ROW, units: cell >> 16 };
}
