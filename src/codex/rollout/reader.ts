import type { EventSink, ReadOptions } from "../../model/events.ts";
import type { Time } from "../../model/source.ts";
import { InspectError } from "../../support/errors.ts";
import { ArchiveError, type Chunks, fileChunks, isPacked, unpacked } from "../files/bytes.ts";
import { execThreadId, type FileKind, kindOf } from "../files/file-kind.ts";
import { type Line, type LineSink, LineSplitter, lineText, timeOf } from "../files/lines.ts";
import { asTime, parseObject } from "../json.ts";
import { decodeRecord, isEnvelope } from "./decode.ts";
import { Skimmer } from "./fast/skim.ts";
import { recover } from "./recover.ts";

/** A file that shows no record within this many lines is refused without being read to its end. */
const LINES_TO_FIND_A_RECORD = 50;

const NOT_A_ROLLOUT: Record<FileKind, string> = {
  exec: "it is the output of `codex exec --json`, whose usage is a running total with no requests",
  "app-server": "it is an app-server capture. Pass it with --with",
  har: "it is a HAR file. Pass it with --with",
  sse: "it is a saved event stream. Pass it with --with",
  watch: "it is a capture of `inspect watch`. Pass it with --with",
  "json-array": "its records stand in one JSON array. `jq -c '.[]'` puts each on a line",
  "indented-json": "its JSON is spread over several lines. `jq -c .` puts each record on one",
  unknown: "it holds no Codex record",
};

export class NotARolloutError extends InspectError {
  readonly kind: FileKind;
  /** The thread that the output of `codex exec --json` names. */
  readonly threadId: string | null;

  /** `head` is the start of the file's text. */
  constructor(file: string, head: string) {
    const kind = kindOf(head);
    super(`${file} is not a Codex rollout: ${NOT_A_ROLLOUT[kind]}`);
    this.kind = kind;
    this.threadId = kind === "exec" ? execThreadId(head) : null;
  }
}

function* reported(chunks: Iterable<Buffer>, onBytes: (bytes: number) => void): Generator<Buffer> {
  for (const chunk of chunks) {
    onBytes(chunk.length);
    yield chunk;
  }
}

/** Turns the bytes of one file into events. It can be fed again and again as the file grows. */
export class RolloutReader implements LineSink {
  private readonly splitter: LineSplitter;
  private readonly skimmer: Skimmer;
  private recognised = false;
  private readonly strangeLines: string[] = [];

  constructor(
    private readonly file: string,
    private readonly options: ReadOptions,
    private readonly sink: EventSink,
  ) {
    this.splitter = new LineSplitter(file, this);
    this.skimmer = new Skimmer(options);
  }

  push(chunk: Buffer): void {
    this.splitter.push(chunk);
  }

  /** Reads a whole file. A plain one, as nearly all are, goes from the disk to the scanner without a copy. */
  async readFile(onBytes: (bytes: number) => void): Promise<void> {
    let first = true;
    for (const chunk of fileChunks(this.file, { into: () => this.splitter.space() })) {
      if (first && isPacked(chunk)) return this.read(reported(fileChunks(this.file), onBytes));
      first = false;
      onBytes(chunk.length);
      this.splitter.scan(chunk.length);
    }
    this.splitter.flush();
    this.splitter.close();
    this.refuseUnlessRecognised();
  }

  /** Reads a whole stream, compressed or not, or as much of it as it takes for `enough` to hold. */
  async read(chunks: Chunks, enough?: () => boolean): Promise<void> {
    try {
      for await (const chunk of unpacked(chunks)) {
        this.push(chunk);
        if (enough?.()) return;
      }
      this.splitter.flush();
    } catch (error) {
      if (!(error instanceof ArchiveError)) throw error;
      const message = `the archive is cut short or corrupt (${error.message})`;
      this.splitter.flush();
      if (!this.recognised) throw new InspectError(`cannot read ${this.file}: ${message}`);
      this.sink.accept({ kind: "damage", code: "cut-archive", message }, this.splitter.lines, null);
    } finally {
      this.splitter.close();
    }
    this.refuseUnlessRecognised();
  }

  line(line: Line): void {
    const skimmed = this.skimmer.skim(line);
    const at = timeOf(line);
    if (skimmed === "parse") {
      this.parse(lineText(line), line.number, at);
      return;
    }
    this.recognised = true;
    if (Array.isArray(skimmed)) for (const event of skimmed) this.sink.accept(event, line.number, at);
    else if (skimmed) this.sink.accept(skimmed, line.number, at);
  }

  private parse(text: string, line: number, scannedTime: Time): void {
    if (text === "") return;
    const whole = parseObject(text);
    const { records, damage } = whole ? { records: [whole], damage: null } : recover(text);
    for (const record of records) {
      const events = decodeRecord(record, this.options);
      this.recognised ||= events.length > 0 || (isEnvelope(record) && "timestamp" in record);
      const at = scannedTime ?? (isEnvelope(record) ? asTime(record.timestamp) : null);
      for (const event of events) this.sink.accept(event, line, at);
    }
    if (damage) this.sink.accept(damage, line, null);
    if (!this.recognised && this.strangeLines.push(text.slice(0, 4096)) >= LINES_TO_FIND_A_RECORD)
      this.refuseUnlessRecognised();
  }

  private refuseUnlessRecognised(): void {
    if (!this.recognised && this.strangeLines.length > 0)
      throw new NotARolloutError(this.file, this.strangeLines.join("\n"));
  }
}
