// What one receiver has acknowledged. A line is appended only after the acknowledgement, so a lost or torn line makes us
// send a span again, and never skip one. The files outlive a release: see docs/tracing.md before a change.
import { hash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { inPeriod, type Period } from "../../model/period.ts";
import { NO_USAGE, plus, type Usage } from "../../model/usage.ts";
import { errorMessage, fileError, InspectError } from "../../support/errors.ts";
import { RecentThreads } from "../../support/recent-threads.ts";
import { type TraceView, viewKey } from "../identity.ts";
import type { PlanEntry } from "../plan.ts";
import { usageOn } from "../span.ts";
import { type Destination, receiverIdentity, shownAddress } from "./destination.ts";
import type { SpanResource } from "./environment.ts";
import { lockFolder } from "./lock.ts";
import { RecordFile } from "./record-file.ts";
import { Version1Record, version1Names } from "./record-version-1.ts";

const FORMAT = "rollout-inspector-export";
const VERSION = 2;

/** A line of `index.jsonl` holds one of these groups of fields. */
interface IndexLine {
  format: string;
  version: number;
  endpoint: string;

  /** The name of a record of version 1. That name depended on the credentials, which may change. */
  continues: string;

  /** A digest of a selector as it was typed, and the time from which its turns have yet to be sent. */
  selection: string;
  from: number;

  /** How a thread's files stood when nothing in them from `since` on was left to send. */
  threadId: string;
  stamp: string;
  since: number | null;
}

/** When a request ended, and its input, cached input, cache writes, output and reasoning. */
type SentRequest = [number, number, number, number, number, number];

/** A line of a thread's file: its spans in one batch. */
interface BatchLine {
  sentAt: number;
  spans: string[];
  requests: Record<string, SentRequest>;
  /** The receiver rejected some spans of the batch, and did not say which. */
  partlyRejected: true;
}

interface SentOfThread {
  file: RecordFile<BatchLine>;
  keys: Map<string, "kept" | "perhaps">;
}

export interface RecordSetup {
  stateFolder: string;
  destination: Destination;
  view: TraceView;
  resource: SpanResource;
  /** Passes over all that was recorded before now. */
  again: boolean;
  onProblem(message: string): void;
}

const digestOf = (text: string): string => hash("sha256", text).slice(0, 16);

export class DeliveryRecord {
  readonly version1: Version1Record;
  private readonly folder: string;
  private readonly index: RecordFile<IndexLine>;
  private readonly openedAt = Date.now();
  private readonly threads = new RecentThreads<SentOfThread>();
  private readonly stamps = new Map<string, { stamp: string; since: number }>();
  private readonly starts = new Map<string, number>();
  private hasHeader = false;

  constructor(private readonly setup: RecordSetup) {
    const { stateFolder, destination, view, resource, again } = setup;
    const exports = path.join(stateFolder, "exports");
    this.folder = path.join(exports, digestOf(receiverIdentity(destination) + viewKey(view)));
    this.index = new RecordFile(path.join(this.folder, "index.jsonl"));
    const lines = this.index.readNew();
    for (const line of lines) if (!again || line.format) this.accept(line);

    const continued = new Set(lines.flatMap(({ continues }) => continues ?? []));
    for (const name of version1Names(destination, view, resource)) {
      if (continued.has(name) || !fs.existsSync(path.join(exports, name))) continue;
      continued.add(name);
      this.addToIndex({ continues: name });
    }
    this.version1 = new Version1Record(again ? [] : [...continued].map((name) => path.join(exports, name)));
  }

  get isEmpty(): boolean {
    return !this.hasHeader;
  }

  /** The keys of a thread's spans that have been sent, by any process. */
  sentOf(threadId: string): ReadonlyMap<string, "kept" | "perhaps"> {
    return this.threadOf(threadId).keys;
  }

  /** The usage that has been sent for the requests of a period, leaving out the span with one key. */
  usageSent(threadId: string, period: Period, but: string): Usage {
    let sum = NO_USAGE;
    const lines = this.fileOf(threadId).readNew().filter(this.isInForce);
    for (const [key, request] of new Map(lines.flatMap(({ requests }) => Object.entries(requests ?? {})))) {
      const [at, input, cachedInput, cacheWriteInput, output, reasoningOutput] = request;
      if (key !== but && inPeriod(period, at))
        sum = plus(sum, { input, cachedInput, cacheWriteInput, output, reasoningOutput, total: input + output });
    }
    return sum;
  }

  add(threadId: string, entries: readonly PlanEntry[], partlyRejected: boolean): void {
    const requests: BatchLine["requests"] = {};
    for (const { span, key } of entries) {
      const usage = usageOn(span);
      if (usage)
        requests[key] = [
          Math.floor(span.endMs),
          usage.input,
          usage.cachedInput,
          usage.cacheWriteInput,
          usage.output,
          usage.reasoningOutput,
        ];
    }
    const spans = entries.map(({ key }) => key);
    const line = { sentAt: Date.now(), spans, requests, ...(partlyRejected && { partlyRejected }) };
    // A line that was written is read back when it is needed, like another process's.
    if (!this.write(() => this.fileOf(threadId).append(line))) acceptBatch(this.threadOf(threadId), line);
  }

  /** A thread that was complete from a later `since` may hold turns that are wanted now. */
  isComplete(threadId: string, stamp: string, since: number): boolean {
    const known = this.stamps.get(threadId);
    return known?.stamp === stamp && known.since <= since;
  }

  complete(threadId: string, stamp: string, since: number): void {
    if (!this.isComplete(threadId, stamp, since))
      this.addToIndex({ threadId, stamp, since: Number.isFinite(since) ? since : null });
  }

  /** `--since now` or `1h` names a later time at each start. This is the earliest from which turns may be unsent. */
  startOf(selection: string, from: number): number {
    const known = this.starts.get(digestOf(selection)) ?? Number.POSITIVE_INFINITY;
    if (from < known && !this.setup.again) this.moveStart(selection, from);
    return Math.min(known, from);
  }

  moveStart(selection: string, from: number): void {
    if (Number.isFinite(from) && from !== this.starts.get(digestOf(selection)))
      this.addToIndex({ selection: digestOf(selection), from });
  }

  /** Waits until no other process is sending to this receiver. Gives the function that lets them, or null if stopped. */
  async lock(stop: AbortSignal): Promise<(() => void) | null> {
    try {
      return await lockFolder(path.join(this.folder, "sending"), stop);
    } catch (error) {
      this.cannotWrite(error);
      return () => {};
    }
  }

  private readonly isInForce = ({ sentAt = 0 }: Partial<BatchLine>): boolean =>
    !this.setup.again || sentAt >= this.openedAt;

  private fileOf(threadId: string): RecordFile<BatchLine> {
    const name = /^[\w-]{1,100}$/.test(threadId) ? threadId : digestOf(threadId);
    return new RecordFile(path.join(this.folder, "threads", `${name}.jsonl`));
  }

  private threadOf(threadId: string): SentOfThread {
    const sent = this.threads.get(threadId) ?? { file: this.fileOf(threadId), keys: new Map() };
    this.threads.set(threadId, sent);
    for (const line of sent.file.readNew().filter(this.isInForce)) acceptBatch(sent, line);
    return sent;
  }

  private accept({ format, version, selection, from, threadId, stamp, since }: Partial<IndexLine>): void {
    if (format === FORMAT && Number(version) > VERSION)
      throw new InspectError(
        `${this.folder} was written by a newer rollout-inspector; upgrade, or delete it to send everything again`,
      );
    if (format === FORMAT) this.hasHeader = true;
    if (selection && from !== undefined) this.starts.set(selection, from);
    if (threadId && stamp) this.stamps.set(threadId, { stamp, since: since ?? Number.NEGATIVE_INFINITY });
  }

  private addToIndex(line: Partial<IndexLine>): void {
    this.accept(line);
    this.write(() => this.index.append(line));
  }

  private write(append: () => void): boolean {
    try {
      if (!this.hasHeader)
        this.index.append({ format: FORMAT, version: VERSION, endpoint: shownAddress(this.setup.destination) });
      this.hasHeader = true;
      append();
      return true;
    } catch (error) {
      this.cannotWrite(error);
      return false;
    }
  }

  private cannotWrite(error: unknown): void {
    const reason = errorMessage(fileError("write", this.folder, error));
    this.setup.onProblem(`${reason}. What is sent is not remembered, so the next run sends it again.`);
  }
}

function acceptBatch({ keys }: SentOfThread, line: Partial<BatchLine>): void {
  for (const key of line.spans ?? [])
    if (keys.get(key) !== "kept") keys.set(key, line.partlyRejected ? "perhaps" : "kept");
}
