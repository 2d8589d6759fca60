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
  /** Null if the file has no header. */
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

/** The rollouts in some folders. Names answer what they can; a header is read only when it is needed, and only once. */
export class Catalog {
  /** Files and folders that should have held rollouts and could not be read. */
  readonly findings: Finding[] = [];
  private readonly entries = new Map<string, Entry | null>();
  /** Files whose name gives no id stand under `undefined`. */
  private readonly byNamedId: Map<string | undefined, string[]>;
  private readonly byId = new Map<string, Entry[]>();
  private readonly byParentId = new Map<string | null, Set<string>>();
  private unread: string[];

  static of(scopes: readonly Scope[]): Catalog {
    const findings: Finding[] = [];
    const onError = (folder: string, error: unknown) => findings.push(unreadable(folder, error));
    const catalog = new Catalog(scopes.flatMap((scope) => listRollouts(scope, onError)));
    catalog.findings.push(...findings);
    return catalog;
  }

  constructor(readonly paths: string[]) {
    this.byNamedId = groupBy(paths, (path) => idsInName(path)?.threadId);
    this.unread = paths;
  }

  /** Reads the headers of at least those threads that were made between two times. */
  async readMadeBetween(from: number, to: number): Promise<void> {
    const isBetween = (path: string) => {
      const made = timeInId(idsInName(path)?.threadId ?? null);
      return made === null || (from <= made && made <= to);
    };
    await this.read(this.unread.filter(isBetween));
    this.unread = this.unread.filter((path) => !this.entries.has(path));
  }

  /** The files of one thread. */
  async filesOf(threadId: string): Promise<Entry[]> {
    await this.read(this.byNamedId.get(undefined) ?? []);
    this.byNamedId.delete(undefined);
    await this.read(this.byNamedId.get(threadId) ?? []);
    return this.byId.get(threadId) ?? [];
  }

  async withId(matches: (threadId: string) => boolean): Promise<Entry[]> {
    for (const [id, paths] of this.byNamedId) if (id === undefined || matches(id)) await this.read(paths);
    return [...this.byId].flatMap(([id, entries]) => (matches(id) ? entries : []));
  }

  /** Of the threads whose headers have been read, those that name this parent: its forks and its children. */
  startedFrom(parentId: string | null): Identity[] {
    return [...(this.byParentId.get(parentId) ?? [])].flatMap((id) => this.byId.get(id)?.[0]?.identity ?? []);
  }

  /** Null if the file is no rollout or cannot be read. */
  async entry(path: string): Promise<Entry | null> {
    if (!this.entries.has(path)) this.add(path, await this.tryEntry(path));
    return this.entries.get(path) ?? null;
  }

  private async tryEntry(path: string): Promise<Entry | null> {
    try {
      const entry = await readEntry(path);
      // An empty file is a rollout only if its name says so.
      return entry.identity || isNamedAsRollout(path) || statOf(path)?.size ? entry : null;
    } catch (error) {
      if (isNamedAsRollout(path) || !(error instanceof NotARolloutError)) this.findings.push(unreadable(path, error));
      return null;
    }
  }

  private add(path: string, entry: Entry | null): void {
    this.entries.set(path, entry);
    if (!entry) return;
    entryOf(this.byId, entry.threadId, () => []).push(entry);
    if (entry.identity) entryOf(this.byParentId, entry.identity.parentId, () => new Set()).add(entry.threadId);
  }

  private async read(paths: readonly string[]): Promise<void> {
    for (const path of paths) if (!this.entries.has(path)) await this.entry(path);
  }
}
