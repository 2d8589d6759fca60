import { Detail, type EventBody } from "../../model/events.ts";
import type { Finding } from "../../model/findings.ts";
import { timeInId } from "../../model/ids.ts";
import type { Identity } from "../../model/thread.ts";
import { entryOf, groupBy } from "../../support/collections.ts";
import { errorMessage, InspectError } from "../../support/errors.ts";
import { asObject, parseObject } from "../json.ts";
import { decodeHeader, INSTRUCTIONS } from "../rollout/header.ts";
import { NotARolloutError, RolloutReader } from "../rollout/reader.ts";
import { fileChunks } from "./bytes.ts";
import { idsInName, isCompressed, isNamedAsRollout, listRollouts, type Scope, statOf } from "./home.ts";

export interface Entry {
  path: string;
  /** Null if the file has no header, or if it was not needed. */
  identity: Identity | null;
  threadId: string;
}

const HEAD_BYTES = 16 * 1024;

/** Who a thread is stands before its base instructions. A header from before there were any is short. */
function skimIdentity(path: string): Identity | null {
  for (const head of fileChunks(path, { chunkBytes: HEAD_BYTES })) {
    const lineEnd = head.indexOf("\n");
    const line = lineEnd === -1 ? head : head.subarray(0, lineEnd);
    const cut = line.indexOf(INSTRUCTIONS);
    const record = parseObject(cut === -1 ? line.toString() : `${line.toString("utf8", 0, cut)}}}`);
    const meta = asObject(record?.payload);
    const isWhole = cut === -1 || "source" in meta;
    return record?.type === "session_meta" && isWhole ? decodeHeader(meta, { bare: false }) : null;
  }
  return null;
}

async function parseIdentity(path: string): Promise<Identity | null> {
  const events: EventBody[] = [];
  const reader = new RolloutReader(
    path,
    { detail: Detail.usage, content: false },
    {
      accept: (event) => event.kind !== "damage" && events.push(event),
    },
  );
  await reader.read(fileChunks(path, { chunkBytes: HEAD_BYTES }), () => events.length > 0);
  return events[0]?.kind === "header" ? events[0].header : null;
}

export async function readEntry(path: string): Promise<Entry> {
  const identity = skimIdentity(path) ?? (await parseIdentity(path));
  return { path, identity, threadId: identity?.id ?? idsInName(path)?.threadId ?? path };
}

export function unreadable(file: string, error: unknown): Finding {
  if (!(error instanceof InspectError)) throw error;
  return { code: "unreadable-file", source: { file, line: 1 }, message: errorMessage(error).replace(file, "the file") };
}

/** The files of one thread, oldest first, and the copies of them that are left out. */
export interface ThreadFiles {
  paths: string[];
  copies: string[];
}

/** Of several copies of one rollout, the named one is read, else a plain one as Codex does, and the longest of those. */
export function chooseFiles(entries: readonly Entry[], named?: string): ThreadFiles {
  if (entries.length === 1) return { paths: entries.map(({ path }) => path), copies: [] };
  const rollouts = [...groupBy(entries, (entry) => entry.identity?.createdAt ?? Number.POSITIVE_INFINITY)].sort(
    ([a], [b]) => a - b,
  );
  const rank = (path: string) =>
    path === named
      ? Number.MAX_SAFE_INTEGER
      : (statOf(path)?.size ?? 0) - (isCompressed(path) ? Number.MAX_SAFE_INTEGER : 0);
  const ranked = rollouts.map(([, copies]) => copies.map(({ path }) => path).sort((a, b) => rank(b) - rank(a)));
  return { paths: ranked.flatMap((paths) => paths.slice(0, 1)), copies: ranked.flatMap((paths) => paths.slice(1)) };
}

/** The rollouts in a scope. Names answer what they can; a header is read only when it is needed, and only once. */
export class Catalog {
  readonly paths: string[];
  /** Files that should have been rollouts and could not be read. */
  readonly findings: Finding[] = [];
  private readonly entries = new Map<string, Promise<Entry | null>>();
  private readonly namedIds: Map<string, string | undefined>;

  constructor(scope: Scope | null) {
    this.paths = scope ? listRollouts(scope, (folder, error) => this.findings.push(unreadable(folder, error))) : [];
    this.namedIds = new Map(this.paths.map((path) => [path, idsInName(path)?.threadId]));
  }

  /** Every rollout. A file that is the only one with its id needs no header to be placed, so none is read. */
  async all(): Promise<Entry[]> {
    const entries: Entry[] = [];
    for (const [threadId, paths] of groupBy(this.paths, (path) => this.namedIds.get(path))) {
      if (threadId && paths.length === 1) entries.push({ path: paths[0], identity: null, threadId });
      else for (const entry of await this.read(paths)) entries.push(entry);
    }
    return entries;
  }

  async withId(matches: (threadId: string) => boolean): Promise<Entry[]> {
    const entries = await this.read(this.pathsWhere((id) => id === undefined || matches(id)));
    return entries.filter((entry) => matches(entry.threadId));
  }

  /** At least the threads that were made between two times. */
  madeBetween(from: number, to: number): Promise<Entry[]> {
    return this.read(
      this.pathsWhere((id) => {
        const made = timeInId(id ?? null);
        return made === null || (from <= made && made <= to);
      }),
    );
  }

  entry(path: string): Promise<Entry | null> {
    return entryOf(this.entries, path, () =>
      readEntry(path).catch((error) => {
        if (isNamedAsRollout(path) || !(error instanceof NotARolloutError)) this.findings.push(unreadable(path, error));
        return null;
      }),
    );
  }

  private pathsWhere(mayMatch: (namedId: string | undefined) => boolean): string[] {
    return this.paths.filter((path) => mayMatch(this.namedIds.get(path)));
  }

  private async read(paths: readonly string[]): Promise<Entry[]> {
    const entries: Entry[] = [];
    for (const path of paths) {
      const entry = await this.entry(path);
      // An empty file is a rollout only if its name says so.
      if (entry && (entry.identity || isNamedAsRollout(path) || statOf(path)?.size)) entries.push(entry);
    }
    return entries;
  }
}
