import { damageList, type Line, lineText } from "../../files/lines.ts";
import type { EventSink } from "../../model/events.ts";
import type { ReadOptions } from "../../model/needs.ts";
import type { Time } from "../../model/source.ts";
import { NotARolloutError } from "../file-kind.ts";
import { asTime, type JsonObject, parseObject } from "../json.ts";
import { decodeRecord, isEnvelope } from "./decode.ts";
import { hasStrayTokenKeys, type ScannedLine, timeOf } from "./fast/scanned.ts";
import { Skimmer } from "./fast/skim.ts";
import { recover } from "./recover.ts";
import { USAGE_DEPTH, unknownUsageIn } from "./unknown-usage.ts";

/** A file that shows no record within this many lines is refused without being read to its end. */
const LINES_TO_FIND_A_RECORD = 50;

/** Enough of a line to tell what other kind of file it is from. */
const STRANGE_LINE_CHARACTERS = 4096;

/** Looking for usage needs keys and types, and no other text. */
const LONGEST_NAME_BYTES = 128;

/** A change of format shows in a few places. More than this is noise. */
const MOST_UNKNOWN_PLACES = 10;

/** Turns the lines of one file into events. */
export class LineDecoder {
  /** Whether any line so far was a record of Codex's. */
  recognised = false;
  /** The number of the latest line. */
  lines = 0;
  stopped = false;
  private readonly skimmer: Skimmer;
  private readonly strangeLines: string[] = [];
  private readonly unknownUsage = new Set<string>();
  private readonly listed = damageList();

  constructor(
    private readonly file: string,
    private readonly options: ReadOptions,
    private readonly sink: EventSink,
  ) {
    this.skimmer = new Skimmer(options);
  }

  /** Takes the fast path if the line allows it. */
  line(line: ScannedLine): void {
    this.lines = line.number;
    const skimmed = this.skimmer.skim(line);
    const at = timeOf(line);
    if (skimmed === "parse") {
      this.parse(line, line.dropped, at, at === null || hasStrayTokenKeys(line));
      return;
    }
    this.recognised = true;
    if (Array.isArray(skimmed)) for (const event of skimmed) this.sink.accept(event, line.number, at);
    else if (skimmed) this.sink.accept(skimmed, line.number, at);
    if (!hasStrayTokenKeys(line)) return;
    const record = parseObject(line.abridge(LONGEST_NAME_BYTES, USAGE_DEPTH) ?? lineText(line));
    if (record) this.warnOfUnknownUsage(record, line.number);
  }

  /** The other parameters pass on what the scanner has already found out. */
  parse(line: Line, droppedBytes = 0, scannedTime: Time = null, mayHoldUsage = true): void {
    this.lines = line.number;
    const text = lineText(line);
    if (text === "") return;
    const whole = parseObject(text);
    const bytes = line.end - line.start + droppedBytes;
    const { records, damage } = whole ? { records: [whole], damage: null } : recover(text, bytes);
    for (const record of records) {
      const events = decodeRecord(record, this.options);
      this.recognised ||= events.length > 0 || (isEnvelope(record) && "timestamp" in record);
      const at = scannedTime ?? (isEnvelope(record) ? asTime(record.timestamp) : null);
      for (const event of events) this.sink.accept(event, line.number, at);
      if (mayHoldUsage && this.recognised) this.warnOfUnknownUsage(record, line.number);
    }
    const message = damage && this.listed(damage.message);
    if (message) this.sink.accept({ ...damage, message }, line.number, null);
    if (!this.recognised && this.strangeLines.push(text.slice(0, STRANGE_LINE_CHARACTERS)) >= LINES_TO_FIND_A_RECORD)
      this.refuseUnlessRecognised();
  }

  refuseUnlessRecognised(): void {
    if (!this.recognised && this.strangeLines.length > 0)
      throw new NotARolloutError(this.file, this.strangeLines.join("\n"));
  }

  /** Each place is named once a file, at its first line. */
  private warnOfUnknownUsage(record: JsonObject, line: number): void {
    for (const message of unknownUsageIn(record)) {
      if (this.unknownUsage.has(message) || this.unknownUsage.size === MOST_UNKNOWN_PLACES) continue;
      this.unknownUsage.add(message);
      this.sink.accept({ kind: "damage", code: "unknown-usage", message }, line, null);
    }
  }
}
