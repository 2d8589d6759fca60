import path from "node:path";
import type { Chunks } from "../../files/bytes.ts";
import { type Capture, emptyCapture } from "../../model/capture.ts";
import type { Notice } from "../../model/notice.ts";
import type { Source } from "../../model/source.ts";
import { InspectError } from "../../support/errors.ts";
import { asNumber, asString, asStrings, asTime, type JsonObject } from "../json.ts";
import { readJsonLines } from "../json-lines.ts";

/** The files that `inspect watch` keeps. Every later release must open them: see docs/tracing.md before a change. */
export const FORMAT = "rollout-inspector-capture";
export const FORMAT_VERSION = 1;

export type StoredRecord =
  | { type: "attached"; from: number; to: number }
  | { type: "first-text"; turnId: string; noticeAt: number; at: number }
  | {
      type: "notice";
      turnId: string;
      at: number;
      /** Whose clock gave `at`. Two watchers agree on Codex's. */
      clock: "codex" | "watcher";
      /** From 1, among notices that are otherwise the same. Codex does not merge repeats, so neither do we. */
      repeat: number;
      model: string | null;
      useCases: string[];
      reasons: string[];
      fasterModel: string | null;
    };

/** What two watchers' records of the same thing have in common. */
export function identityOf(record: JsonObject): string {
  const { type, turnId, at, clock, repeat, model, useCases, reasons, fasterModel, from, to, noticeAt } = record;
  return JSON.stringify([
    type,
    turnId,
    clock === "codex" ? at : null,
    repeat,
    model,
    useCases,
    reasons,
    fasterModel,
    from,
    to,
    noticeAt,
  ]);
}

/** Builds a thread's capture from the records of its file. It can be given more as the file grows. */
export class StoredCapture {
  readonly capture: Capture;
  private readonly seen = new Set<string>();
  private threadId: string;

  constructor(file: string) {
    this.capture = emptyCapture("watch", file);
    this.threadId = path.basename(file, ".jsonl");
  }

  accept(record: JsonObject, source: Source): void {
    if (record.format === FORMAT) {
      if (Number(record.version) > FORMAT_VERSION)
        throw new InspectError(`${source.file} was written by a newer rollout-inspector; upgrade to read it`);
      this.threadId = asString(record.threadId) ?? this.threadId;
    } else if (record.type === "attached") {
      const { threadId } = this;
      this.capture.periods.push({ threadId, from: asNumber(record.from) ?? 0, to: asNumber(record.to) ?? 0 });
    } else if (record.type === "first-text") {
      this.addFirstText(record);
    } else if (record.type === "notice" && !this.seen.has(identityOf(record))) {
      this.seen.add(identityOf(record));
      this.addNotice(record, source);
    }
  }

  private addFirstText(record: JsonObject): void {
    const at = asTime(record.at);
    const waited = (notice: Notice) =>
      notice.turnId === record.turnId && (notice.at ?? 0) >= Number(record.noticeAt) && (notice.at ?? 0) <= (at ?? 0);
    for (const notice of this.capture.notices.filter(waited)) notice.firstTextAt ??= at;
  }

  private addNotice(record: JsonObject, source: Source): void {
    this.capture.notices.push({
      model: asString(record.model),
      useCases: asStrings(record.useCases) ?? [],
      reasons: asStrings(record.reasons) ?? [],
      fasterModel: asString(record.fasterModel),
      fasterModelFrom: null,
      threadId: this.threadId,
      turnId: asString(record.turnId),
      source,
      at: asTime(record.at),
      firstTextAt: null,
      dropped: null,
      response: { id: null, usage: null },
      request: null,
    });
  }
}

export async function readStored(file: string, chunks?: Chunks): Promise<Capture> {
  const stored = new StoredCapture(file);
  const findings = await readJsonLines(file, "cut-capture", (record, source) => stored.accept(record, source), chunks);
  return { ...stored.capture, findings };
}
