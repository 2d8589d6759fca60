// Tells a file's kind from its content: to say what it is if it is no rollout, and never to write over one of Codex's.

import path from "node:path";
import { readUnpacked } from "../files/bytes.ts";
import { statOf } from "../files/disk.ts";
import { InspectError } from "../support/errors.ts";
import { isNamedAsRollout } from "./home.ts";

/** What a file is, if it is no rollout. */
export type FileKind = "exec" | "app-server" | "har" | "sse" | "watch" | "json-array" | "indented-json" | "unknown";

const SIGNS: [FileKind, RegExp][] = [
  ["har", /^\s*\{\s*"log"\s*:/],
  ["watch", /^\{"format":"rollout-inspector-capture"/m],
  ["exec", /^\{\s*"type":\s*"(?:thread\.started|turn\.(?:started|completed)|item\.completed)"/m],
  ["sse", /^(?:event: ?(?:response|codex)\.|data: ?\{)/m],
  ["app-server", /^\{.*"method":\s*"\w+\/|^\{.*"result":\s*\{.*"userAgent"/m],
  ["json-array", /^\s*\[\s*\{/],
  ["indented-json", /^\s*\{\s*\n\s*"/],
];

/** Tells the kind from the start of a file's text. */
export function kindOf(head: string): FileKind {
  return SIGNS.find(([, sign]) => sign.test(head))?.[0] ?? "unknown";
}

/** The output of `codex exec --json` begins with the id of its thread. */
const execThreadId = (head: string): string | null =>
  /^\{\s*"type":\s*"thread\.started",\s*"thread_id":\s*"([\w-]+)"/m.exec(head)?.[1] ?? null;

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

/** A record of what Codex did. It cannot be made again, so nothing may be written over it. */
export type KeptRecord = "a rollout" | "a capture" | "a file of a trace bundle";

const HEAD_BYTES = 1024 * 1024;

/** These match anywhere, so a damaged, headerless or reformatted file is known too. Inside a string, quotes are escaped. */
const ROLLOUT_RECORD =
  /"type"\s*:\s*"(?:session_meta|turn_context|response_item|event_msg|compacted|token_usage_record)"/;
const RECORD_BEFORE_0_34 = /"record_type"\s*:\s*"state"|^\{\s*"id"\s*:\s*"[\w-]+",\s*"timestamp"/;
const BUNDLE_RECORD = /"(?:wall_time_unix_ms|raw_event_log)"\s*:/;

/** A payload can be any JSON or a compressed shard, so only its place shows what it is. */
function isBundlePayload(file: string): boolean {
  const folder = path.dirname(file);
  return path.basename(folder) === "payloads" && statOf(path.join(folder, "..", "manifest.json")) !== undefined;
}

/** What an existing file is, by its content and its place, or null if it is none of Codex's. Give its real path. */
export async function evidenceIn(file: string): Promise<KeptRecord | null> {
  const head = new TextDecoder().decode((await readUnpacked(file, HEAD_BYTES)).bytes);
  if (/^(?:<!doctype html|\{"resourceSpans")/i.test(head)) return null;
  if (isBundlePayload(file) || BUNDLE_RECORD.test(head)) return "a file of a trace bundle";
  if (isNamedAsRollout(file) || ROLLOUT_RECORD.test(head) || RECORD_BEFORE_0_34.test(head)) return "a rollout";
  return ["app-server", "har", "sse", "watch", "exec"].includes(kindOf(head)) ? "a capture" : null;
}
