import type { Stats } from "node:fs";
import { statOf } from "../files/disk.ts";
import { isChild } from "../model/family.ts";
import type { Finding } from "../model/findings.ts";
import { timeInId } from "../model/source.ts";
import type { Identity } from "../model/thread.ts";
import { entryOf, groupBy } from "../support/collections.ts";
import { errorMessage, InspectError } from "../support/errors.ts";
import { NotARolloutError } from "./file-kind.ts";
import { idsInName, isCompressed, isNamedAsRollout, Listing, lastRecordAt, type SearchPlace } from "./home.ts";
import { readHeader } from "./rollout/reader.ts";

export interface HeadedFile {
  path: string;
  /** Null if the file has no header. */
  identity: Identity | null;
  threadId: string;
}

export async function readEntry(path: string): Promise<HeadedFile> {
  const identity = await readHeader(path);
  return { path, identity, threadId: identity?.id ?? idsInName(path)?.threadId ?? path };
}

/** A finding's message holds no path. */
const THE_FILE = "the file";

export function unreadable(file: string, error: unknown): Finding {
  if (!(error instanceof InspectError)) throw error;
  return { code: "unreadable-file", source: { file, line: 1 }, message: errorMessage(error).replace(file, THE_FILE) };
}

/** The error that `unreadable` made a finding of. */
export const faultOf = ({ message, source }: Finding): string => message.replace(THE_FILE, () => source.file);

/** What a header says of a thread's place among the others. It holds nothing from the conversation. */
export type Kinship = Pick<Identity, "id" | "parentId" | "relation" | "createdAt" | "cwd">;

export interface Listed {
  path: string;
  identity: Kinship | null;
  threadId: string;
}

/** By path. Null stands for a file that is no rollout. */
export type Headers = Map<string, Listed | null>;

/** Null if the file is no rollout and does not claim to be one by its name. */
async function readListed(path: string): Promise<Listed | null> {
  try {
    const { identity, threadId } = await readEntry(path);
    if (!identity) return isNamedAsRollout(path) || statOf(path)?.size ? { path, identity, threadId } : null;
    const { id, parentId, relation, createdAt, cwd } = identity;
    return { path, identity: { id, parentId, relation, createdAt, cwd }, threadId };
  } catch (error) {
    if (error instanceof NotARolloutError && !isNamedAsRollout(path)) return null;
    throw error;
  }
}

const ARCHIVE_WEIGHT = 12;

/** The rollouts in some folders. Names answer what they can; a header is read only when it is needed, and only once. */
export class Catalog {
  /** Of the files that were looked into without a fault. */
  readonly headers: Headers = new Map();
  /** Headers that need not be read, since the cache or the main thread has given them. */
  readonly known: Headers = new Map();
  /** The times on files' last lines, as far as they were asked for or the cache has given them. */
  readonly lastRecords = new Map<string, number>();
  /** No file's state was asked for before this. */
  readonly listedAt = Date.now();
  /** Files that should have been rollouts and could not be read, by path. */
  readonly unreadable = new Map<string, Finding>();
  private readonly stats = new Map<string, Stats | undefined>();
  private readonly byId = new Map<string, Listed[]>();
  private readonly byParentId = new Map<string | null, Listed[]>();
  /** Files that were not looked into, by the id in their name. Those whose name gives none stand under "". */
  private readonly unread: Map<string, string[]>;

  static of(places: readonly SearchPlace[]): Catalog {
    const findings: Finding[] = [];
    const listing = new Listing((path, error) => findings.push(unreadable(path, error)));
    return new Catalog(
      places.flatMap((place) => listing.rolloutsIn(place)),
      findings,
    );
  }

  constructor(
    readonly paths: readonly string[],
    /** Folders and links that could not be followed. */
    readonly findings: readonly Finding[] = [],
  ) {
    this.unread = groupBy(paths, (path) => idsInName(path)?.threadId ?? "");
  }

  /** A file's state when it was first asked for. */
  statOf(path: string): Stats | undefined {
    return entryOf(this.stats, path, () => statOf(path));
  }

  /** The size of a plain file that would take about as long to read. */
  unpackedBytesOf(path: string): number {
    return (this.statOf(path)?.size ?? 0) * (isCompressed(path) ? ARCHIVE_WEIGHT : 1);
  }

  /**
   * When a file was last written. On Windows the modification time can stand still for as long as Codex holds the file
   * open, so its last line is asked too. Codex never appends to an archive.
   */
  writtenAt(path: string): number {
    const { size = 0, mtimeMs = 0 } = this.statOf(path) ?? {};
    try {
      const recorded = isCompressed(path) ? 0 : entryOf(this.lastRecords, path, () => lastRecordAt(path, size));
      return Math.max(mtimeMs, recorded);
    } catch (error) {
      // Whoever reads the file reports the fault.
      if (error instanceof InspectError) return mtimeMs;
      throw error;
    }
  }

  /** Reads the headers of at least those threads that were made between two times. */
  async readMadeBetween(from: number, to: number): Promise<void> {
    await this.readNamed((id) => {
      const made = timeInId(id);
      return made === null || (from <= made && made <= to);
    });
  }

  /** The files of one thread. */
  async filesOf(threadId: string): Promise<readonly Listed[]> {
    if (this.unread.has("")) await this.readGroup("");
    if (this.unread.has(threadId)) await this.readGroup(threadId);
    return this.byId.get(threadId) ?? [];
  }

  async withId(matches: (threadId: string) => boolean): Promise<Listed[]> {
    await this.readNamed(matches);
    return [...this.byId].flatMap(([id, files]) => (matches(id) ? files : []));
  }

  /** Of the files that were looked into, those of this thread's forks and children. Null gives children that name no parent. */
  startedFrom(parentId: string | null): readonly Listed[] {
    return this.byParentId.get(parentId) ?? [];
  }

  /** Those of them that work for it: its subagents, reviews and guardians. */
  childrenOf(parentId: string): readonly Listed[] {
    return this.startedFrom(parentId).filter(({ identity }) => identity && isChild(identity));
  }

  /** Null if the file is no rollout or cannot be read. */
  async entry(path: string): Promise<Listed | null> {
    if (this.headers.has(path) || this.unreadable.has(path)) return this.headers.get(path) ?? null;
    try {
      const file = this.known.has(path) ? (this.known.get(path) ?? null) : await readListed(path);
      this.add(path, file);
      return file;
    } catch (error) {
      this.unreadable.set(path, unreadable(path, error));
      return null;
    }
  }

  private add(path: string, file: Listed | null): void {
    this.headers.set(path, file);
    if (!file) return;
    entryOf(this.byId, file.threadId, () => []).push(file);
    const { identity } = file;
    if (identity && identity.relation !== "root") entryOf(this.byParentId, identity.parentId, () => []).push(file);
  }

  private async readNamed(mayMatch: (namedId: string) => boolean): Promise<void> {
    for (const id of this.unread.keys()) if (id === "" || mayMatch(id)) await this.readGroup(id);
  }

  private async readGroup(namedId: string): Promise<void> {
    for (const path of this.unread.get(namedId) ?? []) await this.entry(path);
    this.unread.delete(namedId);
  }
}
