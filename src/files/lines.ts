import { InspectError } from "../support/errors.ts";

const MOST_LINE_MIB = 256;
const LF = 0x0a;

/** One line, without its LF. It is valid only during the call that it is passed to. */
export interface Line {
  number: number;
  bytes: Buffer;
  start: number;
  end: number;
}

export interface LineSink<Kind extends Line = Line> {
  line(line: Kind): void;
  /** Once this is set, no further line is wanted. */
  readonly stopped?: boolean;
}

/** Cuts bytes into lines at the LF byte and at nothing else: raw U+2028 and broken UTF-8 both occur inside records. */
export interface Splitter {
  push(chunk: Buffer): void;
  /** Delivers a last line that has no LF. */
  flush(): void;
  /** Gives up the memory of a line that is still open. */
  close(): void;
}

export function refuseLongLine(file: string, line: number, bytes: number): void {
  if (bytes > MOST_LINE_MIB * 2 ** 20)
    throw new InspectError(`cannot read ${file}: line ${line} is longer than the limit of ${MOST_LINE_MIB} MiB`);
}

/** Gives each line exactly as it is written. */
export class LineSplitter implements Splitter {
  /** How many lines have been delivered. */
  lines = 0;
  /** The pieces of a line that began in an earlier chunk. */
  private open: Buffer[] = [];
  private openBytes = 0;

  constructor(
    private readonly file: string,
    private readonly sink: LineSink,
  ) {}

  push(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(LF); end !== -1; end = chunk.indexOf(LF, start)) {
      if (this.openBytes > 0) {
        this.keep(chunk.subarray(start, end));
        this.flush();
      } else {
        this.sink.line({ number: ++this.lines, bytes: chunk, start, end });
      }
      start = end + 1;
    }
    if (start < chunk.length) this.keep(chunk.subarray(start));
  }

  flush(): void {
    if (this.openBytes === 0) return;
    const bytes = Buffer.concat(this.open);
    this.close();
    this.sink.line({ number: ++this.lines, bytes, start: 0, end: bytes.length });
  }

  close(): void {
    this.open = [];
    this.openBytes = 0;
  }

  private keep(piece: Buffer): void {
    this.openBytes += piece.length;
    refuseLongLine(this.file, this.lines + 1, this.openBytes);
    this.open.push(Buffer.from(piece));
  }
}

/** Trimming also takes off a CR, and a byte order mark, which `cat` can leave in the middle of a file. */
export const lineText = ({ bytes, start, end }: Line): string => bytes.toString("utf8", start, end).trim();

/** A file of nothing but damaged lines would otherwise fill the memory with findings. */
const MOST_DAMAGED_LINES = 1000;

/** Gives a function that passes on the messages about one file's damaged lines, and gives null once there are enough. */
export function damageList(): (message: string) => string | null {
  let listed = 0;
  return (message) => {
    if (++listed > MOST_DAMAGED_LINES) return null;
    return listed < MOST_DAMAGED_LINES ? message : `${message}; further damaged lines are not listed`;
  };
}
