import path from "node:path";
import { readUnpacked } from "./bytes.ts";
import { kindOf } from "./file-kind.ts";
import { isNamedAsRollout, statOf } from "./home.ts";

/** A record of what Codex did. It cannot be made again, so nothing may be written over it. */
export type Evidence = "a rollout" | "a capture" | "a file of a trace bundle";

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
export async function evidenceIn(file: string): Promise<Evidence | null> {
  const head = new TextDecoder().decode((await readUnpacked(file, HEAD_BYTES)).bytes);
  if (/^(?:<!doctype html|\{"resourceSpans")/i.test(head)) return null;
  if (isBundlePayload(file) || BUNDLE_RECORD.test(head)) return "a file of a trace bundle";
  if (isNamedAsRollout(file) || ROLLOUT_RECORD.test(head) || RECORD_BEFORE_0_34.test(head)) return "a rollout";
  return ["app-server", "har", "sse", "watch", "exec"].includes(kindOf(head)) ? "a capture" : null;
}
