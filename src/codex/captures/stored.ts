import path from "node:path";
import { type Capture, emptyCapture } from "../../model/capture.ts";
import type { Notice } from "../../model/notice.ts";
import type { Source } from "../../model/source.ts";
import { InspectError } from "../../support/errors.ts";
import type { Chunks } from "../files/bytes.ts";
import { readJsonLines } from "../files/json-lines.ts";
import { asNumber, asString, asStrings, asTime, type JsonObject } from "../json.ts";

/** The files that `inspect watch` keeps. Every later release must open them: see docs/watch.md before a change. */
export const FORMAT = "rollout-inspector-capture";
export const VERSION = 1;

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

export async function readStored(file: string, chunks?: Chunks): Promise<Capture> {
  const capture = emptyCapture("watch", file);
  const seen = new Set<string>();
  let threadId = path.basename(file, ".jsonl");
  function accept(record: JsonObject, source: Source): void {
    if (record.format === FORMAT) {
      if (Number(record.version) > VERSION)
        throw new InspectError(`${file} was written by a newer rollout-inspector; upgrade to read it`);
      threadId = asString(record.threadId) ?? threadId;
    }
    const identity = identityOf(record);
    if (seen.has(identity)) return;
    seen.add(identity);
    const turnId = asString(record.turnId);
    const at = asTime(record.at);
    if (record.type === "attached") {
      capture.periods.push({ threadId, from: asNumber(record.from) ?? 0, to: asNumber(record.to) ?? 0 });
    } else if (record.type === "first-text") {
      const waited = (notice: Notice) =>
        notice.turnId === turnId && (notice.at ?? 0) >= Number(record.noticeAt) && (notice.at ?? 0) <= (at ?? 0);
      for (const notice of capture.notices.filter(waited)) notice.firstTextAt ??= at;
    } else if (record.type === "notice") {
      capture.notices.push({
        model: asString(record.model),
        useCases: asStrings(record.useCases) ?? [],
        reasons: asStrings(record.reasons) ?? [],
        fasterModel: asString(record.fasterModel),
        fasterModelFrom: null,
        threadId,
        turnId,
        source,
        at,
        firstTextAt: null,
        dropped: null,
        response: { id: null, usage: null },
        request: null,
      });
    }
  }
  capture.findings = await readJsonLines(file, "cut-capture", accept, chunks);
  return capture;
}
