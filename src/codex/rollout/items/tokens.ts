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
// kept in a table. A row stands for a run so far: its kind and length. A cell says which row a character leads to, and
// how many tokens it completes.
const LONGEST_RUN = 30;
/** A run that grows past the longest goes back by this much. It is a multiple of three, for the digits. */
const SETBACK = 12;
const ROW = NOT_ASCII + 2;
const END = ROW - 1;
const UNIT = 1 / 256;

const rowOf = (kind: Kind, length: number): number => (KINDS.indexOf(kind) * LONGEST_RUN + length - 1) * ROW;

function cellFor(kind: Kind, length: number, next: Kind): number {
  const cell = (row: number, tokens: number) => (Math.round(tokens / UNIT) << 16) | row;
  const run = joined(kind, next);
  if (run === null) return cell(rowOf(next, 1), runTokens(kind, length, next));
  if (length < LONGEST_RUN) return cell(rowOf(run, length + 1), 0);
  const shorter = length + 1 - SETBACK;
  return cell(rowOf(run, shorter), runTokens(run, length + 1, "end") - runTokens(run, shorter, "end"));
}

function makeTable(): Int32Array {
  const columns = Array.from({ length: ROW }, (_, code) => KINDS.indexOf(code === END ? "end" : kindOf(code)));
  const table = new Int32Array(KINDS.length * LONGEST_RUN * ROW);
  for (const kind of KINDS) {
    for (let length = 1; length <= LONGEST_RUN; length++) {
      const cells = KINDS.map((next) => cellFor(kind, length, next));
      table.set(
        columns.map((column) => cells[column] ?? 0),
        rowOf(kind, length),
      );
    }
  }
  return table;
}

let made: Int32Array | undefined;

export function guessTokens(text: string): number {
  made ??= makeTable();
  const table = made;
  let row = 0;
  let units = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    const cell = table[row + Math.min(code, NOT_ASCII)] as number;
    row = cell & 0xffff;
    units += cell >> 16;
  }
  return (units + ((table[row + END] as number) >> 16)) * UNIT;
}
