import type { Bundle, BundleInstall, BundleRequest } from "../../model/bundle.ts";
import type { HistorySize } from "../../model/request.ts";
import type { Source } from "../../model/source.ts";
import { asObject, asString, asTime, type JsonObject } from "../json.ts";
import { Payloads } from "./payloads.ts";

const REQUEST_ENDED = /^(?:inference|compaction_request)_(?:completed|failed|cancelled)$/;

function sizeOf(items: unknown): HistorySize | null {
  try {
    return Array.isArray(items) ? { items: items.length, bytes: Buffer.byteLength(JSON.stringify(items)) } : null;
  } catch {
    // Nested too deeply to be written again.
    return null;
  }
}

/** An event whose payload holds histories, and what to do with their sizes. */
interface Unmeasured {
  reference: unknown;
  source: Source;
  measure(payload: JsonObject): void;
}

/** Gathers a bundle from the lines of its `trace.jsonl`. */
export class EventLog {
  private readonly started = new Map<unknown, BundleRequest>();
  private readonly toolStarts = new Map<unknown, number>();
  private readonly unmeasured: Unmeasured[] = [];

  constructor(readonly bundle: Bundle) {}

  accept(line: JsonObject, source: Source): void {
    const event = asObject(line.payload);
    const type = asString(event.type) ?? "";
    const at = asTime(line.wall_time_unix_ms);
    if (at === null) return;
    const threadId = asString(line.thread_id);
    const compactionId = asString(event.compaction_id);
    const requestKey = asString(event.inference_call_id) ?? `${threadId} ${asString(event.compaction_request_id)}`;
    const toolId = asString(event.tool_call_id);

    if (type === "inference_started" || type === "compaction_request_started") {
      const phase = compactionId ? "compact" : "sample";
      const ids = { threadId, turnId: asString(line.codex_turn_id), responseId: null, compactionId };
      const request: BundleRequest = { phase, ...ids, startedAt: at, endedAt: at, sent: null, source };
      this.started.set(requestKey, request);
      const measure = ({ input }: JsonObject) => Object.assign(request, { sent: sizeOf(input) });
      if (compactionId) this.unmeasured.push({ reference: event.request_payload, source, measure });
    } else if (REQUEST_ENDED.test(type)) {
      const request = this.started.get(requestKey);
      this.started.delete(requestKey);
      if (request)
        this.bundle.requests.push(Object.assign(request, { endedAt: at, responseId: asString(event.response_id) }));
    } else if (type === "compaction_installed") {
      const install: BundleInstall = { threadId, compactionId, at, sent: null, installed: null };
      this.bundle.installs.push(install);
      const measure = ({ input_history, replacement_history }: JsonObject) =>
        Object.assign(install, { sent: sizeOf(input_history), installed: sizeOf(replacement_history) });
      this.unmeasured.push({ reference: event.checkpoint_payload, source, measure });
    } else if (type === "tool_call_started") {
      this.toolStarts.set(toolId, at);
    } else if (type === "tool_call_ended" && toolId !== null) {
      this.bundle.tools.set(toolId, { startedAt: this.toolStarts.get(toolId) ?? at, endedAt: at });
    }
  }

  /** Adds the sizes of the histories, which only the payloads hold, and says what is missing. */
  async finish(): Promise<Bundle> {
    const references = this.unmeasured.map(({ reference }) => reference);
    const payloads = await Payloads.of(this.bundle.folder, references);
    for (const { reference, source, measure } of this.unmeasured) {
      const payload = payloads.read(reference);
      if (payload) measure(payload);
      else this.cutShort("the history that this event refers to is missing or cut short", source);
    }
    for (const { source } of this.started.values()) this.cutShort("the bundle ends before this request does", source);
    return this.bundle;
  }

  private cutShort(message: string, source: Source): void {
    this.bundle.findings.push({ code: "cut-bundle", source, message });
  }
}
