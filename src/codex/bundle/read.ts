import fs from "node:fs";
import path from "node:path";
import type { Bundle, BundleRequest } from "../../model/bundle.ts";
import type { HistorySize } from "../../model/request.ts";
import type { Source } from "../../model/source.ts";
import { InspectError } from "../../support/errors.ts";
import { readUnpacked } from "../files/bytes.ts";
import { statOf } from "../files/home.ts";
import { readJsonLines } from "../files/json-lines.ts";
import { asNumber, asObject, asString, asTime, type JsonObject, parseObject } from "../json.ts";
import { Payloads } from "./payloads.ts";

const MANIFEST = "manifest.json";
const EVENT_LOG = "trace.jsonl";
const NEWEST_SCHEMA = 3;

const sizeOf = (items: unknown): HistorySize | null =>
  Array.isArray(items) ? { items: items.length, bytes: Buffer.byteLength(JSON.stringify(items)) } : null;

class BundleReader {
  private readonly payloads: Payloads;
  private readonly started = new Map<unknown, BundleRequest>();
  private readonly toolStarts = new Map<unknown, number>();

  constructor(readonly bundle: Bundle) {
    this.payloads = new Payloads(bundle.folder);
  }

  async accept(line: JsonObject, source: Source): Promise<void> {
    const event = asObject(line.payload);
    const type = asString(event.type) ?? "";
    const at = asTime(line.wall_time_unix_ms);
    if (at === null) return;
    const threadId = asString(line.thread_id);
    const compactionId = asString(event.compaction_id);
    const requestKey = event.inference_call_id ?? `${threadId} ${event.compaction_request_id}`;

    if (type === "inference_started" || type === "compaction_request_started") {
      const phase = compactionId ? "compact" : "sample";
      const sent = compactionId ? sizeOf((await this.payload(event.request_payload, source))?.input) : null;
      const ids = { threadId, turnId: asString(line.codex_turn_id), responseId: null, compactionId };
      this.started.set(requestKey, { phase, ...ids, startedAt: at, endedAt: at, sent, source });
    } else if (/^(?:inference|compaction_request)_(?:completed|failed|cancelled)$/.test(type)) {
      const request = this.started.get(requestKey);
      this.started.delete(requestKey);
      if (request) this.bundle.requests.push({ ...request, endedAt: at, responseId: asString(event.response_id) });
    } else if (type === "compaction_installed") {
      const checkpoint = await this.payload(event.checkpoint_payload, source);
      const sizes = { sent: sizeOf(checkpoint?.input_history), installed: sizeOf(checkpoint?.replacement_history) };
      this.bundle.installs.push({ threadId, compactionId, at, ...sizes });
    } else if (type === "tool_call_started") {
      this.toolStarts.set(event.tool_call_id, at);
    } else if (type === "tool_call_ended") {
      this.bundle.tools.set(String(event.tool_call_id), {
        startedAt: this.toolStarts.get(event.tool_call_id) ?? at,
        endedAt: at,
      });
    }
  }

  end(): void {
    for (const { source } of this.started.values()) this.cutShort("the bundle ends before this request does", source);
  }

  cutShort(message: string, source: Source): void {
    this.bundle.findings.push({ code: "cut-bundle", source, message });
  }

  private async payload(reference: unknown, source: Source): Promise<JsonObject | null> {
    const payload = await this.payloads.read(reference);
    if (!payload) this.cutShort("the history that this event refers to is missing or cut short", source);
    return payload;
  }
}

async function readBundle(folder: string): Promise<Bundle> {
  const { bytes } = await readUnpacked(path.join(folder, MANIFEST), 1024 * 1024);
  const manifest = parseObject(new TextDecoder().decode(bytes));
  const rootThreadId = asString(manifest?.root_thread_id);
  if (!rootThreadId)
    throw new InspectError(`the manifest of the trace bundle ${folder} is cut short or names no thread`);
  const schema = asNumber(manifest?.schema_version) ?? 0;
  if (schema > NEWEST_SCHEMA)
    throw new InspectError(
      `the trace bundle ${folder} has schema ${schema}; the newest that can be read is ${NEWEST_SCHEMA}`,
    );

  const lines: [JsonObject, Source][] = [];
  const findings = await readJsonLines(path.join(folder, EVENT_LOG), "cut-bundle", (line, source) =>
    lines.push([line, source]),
  );
  const reader = new BundleReader({ folder, rootThreadId, requests: [], installs: [], tools: new Map(), findings });
  for (const [line, source] of lines) await reader.accept(line, source);
  reader.end();
  return reader.bundle;
}

/** The bundles at a path: a bundle's folder, a file of it, or the trace root that holds several. Null for other files. */
export function bundleFolders(given: string): string[] | null {
  const isBundle = (folder: string) => statOf(path.join(folder, MANIFEST)) !== undefined;
  if (!statOf(given)?.isDirectory()) {
    return [MANIFEST, EVENT_LOG].includes(path.basename(given)) && isBundle(path.dirname(given))
      ? [path.dirname(given)]
      : null;
  }
  const folders = isBundle(given)
    ? [given]
    : fs
        .readdirSync(given)
        .sort()
        .map((name) => path.join(given, name))
        .filter(isBundle);
  if (folders.length === 0)
    throw new InspectError(`${given} is no trace bundle: neither it nor a folder in it holds a ${MANIFEST}`);
  return folders;
}

/** Reads those of the bundles that belong to one of the threads. */
export async function readBundles(
  folders: readonly string[],
  threadIds: ReadonlySet<string | null>,
): Promise<Bundle[]> {
  const bundles: Bundle[] = [];
  for (const folder of folders) bundles.push(await readBundle(folder));
  const own = bundles.filter(
    ({ rootThreadId, requests }) =>
      threadIds.has(rootThreadId) || requests.some(({ threadId }) => threadIds.has(threadId)),
  );
  const [first] = bundles;
  if (own.length === 0 && first) {
    throw new InspectError(
      `the trace bundle ${first.folder} belongs to thread ${first.rootThreadId}, which is not in this session`,
    );
  }
  return own;
}
