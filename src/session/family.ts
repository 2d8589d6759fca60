import path from "node:path";
import { type Catalog, chooseFiles, type Entry, type ThreadFiles, unreadable } from "../codex/files/catalog.ts";
import { statOf } from "../codex/files/home.ts";
import { isOrphan } from "../ledger/lineage/tree.ts";
import { Detail, type ReadOptions } from "../model/events.ts";
import { isChild } from "../model/family.ts";
import type { Finding } from "../model/findings.ts";
import { timeInId } from "../model/ids.ts";
import type { Identity, Thread } from "../model/thread.ts";
import { requestsOf } from "../model/totals.ts";
import { sum } from "../model/usage.ts";
import { largest } from "../support/collections.ts";
import { shortId } from "../support/words.ts";
import { type Progress, ThreadReader } from "./threads.ts";

/** A child's id is made a moment before or after the parent writes of it. */
export const CLOCK_SLACK_MS = 60_000;

export const bytesOf = (paths: readonly string[]): number => sum(paths, (file) => statOf(file)?.size ?? 0);

export const madeAt = ({ id, createdAt }: Pick<Identity, "id" | "createdAt">): number =>
  Math.min(createdAt ?? 0, timeInId(id) ?? Number.POSITIVE_INFINITY);

const lastRecordOf = ({ turns }: Thread): number => largest(turns, (turn) => turn.endedAt ?? 0);

/** Threads that were read together, and what could not be read. They are one family, unless a file joins several. */
export interface Gathered {
  threads: Thread[];
  findings: Finding[];
}

/** Reads a thread with its other files, and its subagents, reviews and guardians. */
export class FamilyReader {
  private readonly reader: ThreadReader;
  /** The reviewers that name no parent, by the id of their first turn, and the ids of those that were looked at. */
  private readonly reviewers = new Map<string | null, string>();
  private readonly seenOrphans = new Set<string>();

  constructor(
    private readonly catalog: Catalog,
    options: ReadOptions,
    onBytes?: (bytes: number) => void,
  ) {
    this.reader = new ThreadReader(options, (id) => catalog.filesOf(id), onBytes);
  }

  /** The session that the user named. A fault in its own file is an error. */
  async readNamed(entry: Entry, isPreferred: boolean, progress?: Progress): Promise<Gathered> {
    const others = await this.catalog.filesOf(entry.threadId);
    const entries = [entry, ...others.filter((other) => path.resolve(other.path) !== path.resolve(entry.path))];
    const files = chooseFiles(entries, isPreferred ? entry.path : undefined);
    progress?.expect(bytesOf(files.paths));
    const family = await this.gather(await this.reader.read(files), [], progress);
    family.findings.push(...(await this.possiblyRelated(family.threads)));
    return family;
  }

  /** One of the families in a folder. A file that fails becomes a finding. */
  async read(threadId: string): Promise<Gathered> {
    const findings: Finding[] = [];
    return this.gather(await this.tryRead(chooseFiles(await this.catalog.filesOf(threadId)), findings), findings);
  }

  private async gather(first: Thread[], findings: Finding[], progress?: Progress): Promise<Gathered> {
    const found = new Map<string, Thread>();
    const asked = new Set(first.slice(0, 1).map(({ id }) => id));
    for (let generation = first; generation.length > 0; ) {
      for (const thread of generation) keepFuller(found, thread);
      const wanted = await this.relativesOf(generation);
      generation = [];
      for (const id of wanted) {
        if (asked.has(id)) continue;
        asked.add(id);
        const files = chooseFiles(await this.catalog.filesOf(id));
        progress?.expect(bytesOf(files.paths));
        generation.push(...(await this.tryRead(files, findings)));
      }
    }
    return { threads: [...found.values()], findings };
  }

  /** The ids of the threads' children, and their own, because a thread in a joined file may also have a file to itself. */
  private async relativesOf(threads: readonly Thread[]): Promise<string[]> {
    const lastWrite = ({ files }: Thread) => largest(files, (file) => statOf(file)?.mtimeMs ?? 0);
    await this.catalog.readMadeBetween(
      threads.reduce((first, thread) => Math.min(first, madeAt(thread)), Number.POSITIVE_INFINITY) - CLOCK_SLACK_MS,
      largest(threads, (thread) => Math.max(lastRecordOf(thread), lastWrite(thread))) + CLOCK_SLACK_MS,
    );
    const ids: string[] = [];
    for (const { id, turns } of threads) {
      ids.push(id);
      for (const child of this.catalog.startedFrom(id)) if (isChild(child)) ids.push(child.id);
      for (const { delegateTurnId } of turns)
        if (delegateTurnId !== null) ids.push(...(await this.reviewerOf(delegateTurnId)));
    }
    return ids;
  }

  /** Up to Codex 0.125 a reviewer's header names no parent, but the parent's file names the reviewer's turn. */
  private async reviewerOf(turnId: string): Promise<string[]> {
    const reader = new ThreadReader({ detail: Detail.usage, content: false }, async () => []);
    for (const { id } of this.catalog.startedFrom(null).filter(isOrphan)) {
      if (this.seenOrphans.has(id)) continue;
      this.seenOrphans.add(id);
      const [thread] = await reader.read(chooseFiles(await this.catalog.filesOf(id))).catch(() => []);
      this.reviewers.set(thread?.turns[0]?.id ?? null, id);
    }
    return [this.reviewers.get(turnId) ?? []].flat();
  }

  /** A child that names no parent may be of this session if it began in its folder and in its time. */
  private async possiblyRelated(threads: readonly Thread[]): Promise<Finding[]> {
    const findings: Finding[] = [];
    const roots = threads.filter((thread) => !isChild(thread));
    for (const { id, relation, cwd, createdAt } of this.catalog.startedFrom(null).filter(isOrphan)) {
      const ranDuring = (root: Thread) =>
        root.cwd === cwd && (root.createdAt ?? 0) <= (createdAt ?? 0) && (createdAt ?? 0) <= lastRecordOf(root);
      if (!roots.some(ranDuring) || threads.some((thread) => thread.id === id)) continue;
      const [entry] = await this.catalog.filesOf(id);
      const message = `${relation} thread ${shortId(id)} ran during this session but names no parent; it is not counted`;
      if (entry) findings.push({ code: "possibly-related", source: { file: entry.path, line: 1 }, message });
    }
    return findings;
  }

  private tryRead(files: ThreadFiles, findings: Finding[]): Promise<Thread[]> {
    return this.reader.read(files).catch((error) => {
      findings.push(unreadable(files.paths[0] ?? "", error));
      return [];
    });
  }
}

/** A thread can stand both in a file of its own and in a joined one. */
function keepFuller(found: Map<string, Thread>, thread: Thread): void {
  const known = found.get(thread.id);
  if (!known || requestsOf(thread.turns).length > requestsOf(known.turns).length) found.set(thread.id, thread);
}
