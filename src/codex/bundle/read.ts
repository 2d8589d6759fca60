// A trace bundle is the folder that Codex writes when CODEX_ROLLOUT_TRACE_ROOT is set.
import fs from "node:fs";
import path from "node:path";
import { readUnpacked } from "../../files/bytes.ts";
import { statOf } from "../../files/disk.ts";
import type { Bundle } from "../../model/bundle.ts";
import { InspectError } from "../../support/errors.ts";
import { asNumber, asString, parseObject } from "../json.ts";
import { readJsonLines } from "../json-lines.ts";
import { EventLog } from "./log.ts";

const MANIFEST = "manifest.json";
const EVENT_LOG = "trace.jsonl";
const NEWEST_SCHEMA = 3;
const MOST_MANIFEST_BYTES = 2 ** 20;

async function readLog(folder: string): Promise<EventLog> {
  const { bytes } = await readUnpacked(path.join(folder, MANIFEST), MOST_MANIFEST_BYTES);
  if (bytes.length > MOST_MANIFEST_BYTES)
    throw new InspectError(`the manifest of the trace bundle ${folder} is larger than the limit of 1 MiB`);
  const manifest = parseObject(new TextDecoder().decode(bytes));
  const rootThreadId = asString(manifest?.root_thread_id);
  if (!rootThreadId)
    throw new InspectError(`the manifest of the trace bundle ${folder} is cut short or names no thread`);
  const schema = asNumber(manifest?.schema_version) ?? 0;
  if (schema > NEWEST_SCHEMA)
    throw new InspectError(
      `the trace bundle ${folder} has schema ${schema}; the newest that can be read is ${NEWEST_SCHEMA}`,
    );

  const file = path.join(folder, EVENT_LOG);
  // Opening a named pipe would wait for a writer.
  if (statOf(file)?.isFile() === false) throw new InspectError(`cannot read ${file}: it is not a file`);
  const log = new EventLog({ folder, rootThreadId, requests: [], installs: [], tools: new Map(), findings: [] });
  log.bundle.findings = await readJsonLines(file, "cut-bundle", (line, source) => log.accept(line, source));
  return log;
}

/** The bundles at a path: a bundle's folder, a file of it, or the trace root that holds several. Null for other files. */
export function bundleFolders(given: string): string[] | null {
  const isBundle = (folder: string) => statOf(path.join(folder, MANIFEST))?.isFile() === true;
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
  const own: Bundle[] = [];
  let other: Bundle | undefined;
  for (const folder of folders) {
    const log = await readLog(folder);
    const { rootThreadId, requests } = log.bundle;
    if (threadIds.has(rootThreadId) || requests.some(({ threadId }) => threadIds.has(threadId)))
      own.push(await log.finish());
    else other ??= log.bundle;
  }
  if (own.length === 0 && other) {
    throw new InspectError(
      `the trace bundle ${other.folder} belongs to thread ${other.rootThreadId}, which is not in this session`,
    );
  }
  return own;
}
