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

function makeTables() {
  const lengths = Array.from({ length: LONGEST_RUN }, (_, index) => index + 1);
  const cells = KINDS.flatMap((kind) => lengths.flatMap((length) => KINDS.map((next) => cellFor(kind, length, next))));
  const columns = Uint8Array.from({ length: NOT_ASCII + 1 }, (_, code) => KINDS.indexOf(kindOf(code)));
  return { table: Int32Array.from(cells), columns };
}

let made: ReturnType<typeof makeTables> | undefined;

export function guessTokens(text: string): number {
  made ??= makeTables();
  const { table, columns } = made;
  let row = 0;
  let units = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    const cell = table[row + (columns[Math.min(code, NOT_ASCII)] as number)] as number;
    row = cell & 0xffff;
    units += cell >> 16;
  }
  return (units + ((table[row + END] as number) >> 16)) * UNIT;
}

const [QUOTE, BACKSLASH, LOWER_N, LOWER_T, LOWER_U] = [0x22, 0x5c, 0x6e, 0x74, 0x75];
const [LF, TAB] = [0x0a, 0x09];

/** The same for a JSON string in valid UTF-8 that has not been decoded. `from` is the place after its opening quote. */
export function guessTokensInJson(bytes: Buffer, from: number, end: number): number {
  made ??= makeTables();
  const { table, columns } = made;
  let row = 0;
  let units = 0;
  for (let at = from; at < end; at++) {
    let code = bytes[at] as number;
    if (code === QUOTE) break;
    if (code === BACKSLASH) {
      // Every other escape stands for a symbol, as the backslash itself is one.
      const escaped = bytes[++at];
      if (escaped === LOWER_N) code = LF;
      else if (escaped === LOWER_T) code = TAB;
      else if (escaped === LOWER_U) {
        code = Math.min(Number.parseInt(bytes.toString("latin1", at + 1, at + 5), 16) || 0, NOT_ASCII);
        at += 4;
      }
    } else if (code >= NOT_ASCII) {
      // A character of four bytes is two in a string, and so is taken in two halves.
      at += code >= 0xe0 && code < 0xf0 ? 2 : 1;
      code = NOT_ASCII;
    }
    const cell = table[row + (columns[code] as number)] as number;
    row = cell & 0xffff;
    units += cell >> 16;
  }
  return (units + ((table[row + END] as number) >> 16)) * UNIT;
}
