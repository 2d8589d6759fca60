import { InspectError } from "../support/errors.ts";

const [LF, QUOTE, BACKSLASH] = [0x0a, 0x22, 0x5c];
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];

/** One row with its prompts, or one batch of log events. */
const MOST_VALUE_MIB = 64;

export interface JsonSink {
  /** A page comes after its rows, with an empty `data`. */
  value(value: unknown, line: number): void;
  /** The value that begins on this line is cut short or is no JSON. */
  broken(line: number): void;
}

/** The bytes of a value that is not yet whole. */
interface Open {
  pieces: Buffer[];
  bytes: number;
  line: number;
}

/**
 * Cuts JSON into values that `JSON.parse` can take one at a time, since an export can be longer than a string. The input
 * is any number of lists and objects, on one line or many. The rows of a list, or of a page's `data`, come singly, so a
 * file that is cut short still gives all its whole rows.
 */
export class JsonSplitter {
  private line = 1;
  private depth = 0;
  private inString = false;
  private escaped = false;
  private previous = LF;
  /** The depth directly inside the list whose rows come singly, or 0 outside of one. */
  private listDepth = 0;
  private outer: Open | null = null;
  private row: Open | null = null;
  /** Where the bytes of the current chunk that belong to `row` or `outer` begin, or -1 between rows. */
  private from = -1;

  constructor(
    private readonly file: string,
    private readonly sink: JsonSink,
  ) {}

  push(chunk: Buffer): void {
    if (this.from !== -1) this.from = 0;
    for (let at = 0; at < chunk.length; at++) {
      if (this.inString) {
        at = this.endOfString(chunk, at);
        if (at === chunk.length) break;
        this.inString = false;
        if (chunk[at] === QUOTE) continue;
        this.abandon();
      }
      const byte = chunk[at] ?? 0;
      if (byte === QUOTE) this.inString = this.depth > 0;
      else if (byte === LF) this.line++;
      else if (byte === OPEN_OBJECT || byte === OPEN_LIST) this.open(chunk, at);
      else if ((byte === CLOSE_OBJECT || byte === CLOSE_LIST) && this.depth > 0) this.close(chunk, at);
    }
    this.keep(chunk, chunk.length);
    this.previous = chunk.at(-1) ?? this.previous;
  }

  end(): void {
    if (this.depth > 0) this.abandon();
  }

  /** A string ends at its closing quote, or at a line break if its line was cut short. */
  private endOfString(chunk: Buffer, start: number): number {
    let at = start + Number(this.escaped && chunk[start] !== LF);
    for (; at < chunk.length; at++) {
      const byte = chunk[at];
      if (byte === QUOTE || byte === LF) break;
      if (byte === BACKSLASH && chunk[at + 1] !== LF) at++;
    }
    this.escaped = at > chunk.length;
    return Math.min(at, chunk.length);
  }

  private open(chunk: Buffer, at: number): void {
    // No printer puts an inner object at the start of a line with its first name, so the line before was cut short.
    const startsRecord =
      (chunk[at - 1] ?? this.previous) === LF && chunk[at] === OPEN_OBJECT && chunk[at + 1] === QUOTE;
    if (startsRecord && this.depth > this.listDepth) this.abandon();

    const opened = () => ({ pieces: [], bytes: 0, line: this.line });
    if (this.depth === 0) [this.outer, this.from] = [opened(), at];
    else if (this.depth === this.listDepth) [this.row, this.from] = [opened(), at];
    this.depth++;
    if (chunk[at] !== OPEN_LIST || this.listDepth > 0 || this.depth > 2) return;
    this.keep(chunk, at + 1);
    const before = this.outer?.pieces.slice(-16) ?? [];
    if (this.depth === 1 || /"data"\s*:\s*\[$/.test(Buffer.concat(before).subarray(-64).toString()))
      [this.listDepth, this.from] = [this.depth, -1];
  }

  private close(chunk: Buffer, at: number): void {
    if (this.depth === this.listDepth) [this.listDepth, this.from] = [0, at];
    this.depth--;
    const whole = this.depth === 0 ? this.outer : this.depth === this.listDepth ? this.row : null;
    if (!whole) return;
    this.keep(chunk, at + 1, false);
    [this.row, this.from] = [null, -1];
    const [only] = whole.pieces;
    let value: unknown;
    try {
      value = JSON.parse((only && whole.pieces.length === 1 ? only : Buffer.concat(whole.pieces)).toString());
    } catch {
      this.sink.broken(whole.line);
      return;
    }
    this.sink.value(value, whole.line);
  }

  /** A chunk is valid only until the next one comes, so what is kept for longer is copied. */
  private keep(chunk: Buffer, to: number, copy = true): void {
    const open = this.row ?? this.outer;
    if (this.from === -1 || !open) return;
    const piece = chunk.subarray(this.from, to);
    open.pieces.push(copy ? Buffer.from(piece) : piece);
    open.bytes += piece.length;
    this.from = to;
    if (open.bytes > MOST_VALUE_MIB * 2 ** 20) {
      const limit = `the limit of ${MOST_VALUE_MIB} MiB`;
      throw new InspectError(`cannot read ${this.file}: the value on line ${open.line} is longer than ${limit}`);
    }
  }

  private abandon(): void {
    this.sink.broken((this.row ?? this.outer)?.line ?? this.line);
    [this.depth, this.listDepth, this.from, this.row, this.outer] = [0, 0, -1, null, null];
  }
}
