import path from "node:path";
import { type Catalog, chooseFiles, type Entry, type ThreadFiles, unreadable } from "../codex/files/catalog.ts";
import { statOf } from "../codex/files/home.ts";
import { isOrphan, ranReviewFor } from "../ledger/lineage/tree.ts";
import type { ReadOptions } from "../model/events.ts";
import { isChild } from "../model/family.ts";
import type { Finding } from "../model/findings.ts";
import { timeInId } from "../model/ids.ts";
import type { Identity, Thread } from "../model/thread.ts";
import { requestsOf } from "../model/totals.ts";
import { sum } from "../model/usage.ts";
import { groupBy, largest } from "../support/collections.ts";
import { shortId } from "../support/words.ts";
import { type Progress, ThreadReader } from "./threads.ts";

/** A child's id is made a moment before or after the parent writes of it. */
const CLOCK_SLACK_MS = 60_000;

export const bytesOf = ({ paths }: ThreadFiles): number => sum(paths, (file) => statOf(file)?.size ?? 0);

export const groupsOf = (entries: readonly Entry[]): ThreadFiles[] =>
  [...groupBy(entries, (entry) => entry.threadId).values()].map((group) => chooseFiles(group));

/** Gathers the threads of a session from a catalog. A file that fails, unless it is the named one, becomes a finding. */
export class Gatherer {
  readonly findings: Finding[] = [];
  private readonly found = new Map<string, Thread>();
  private readonly reader: ThreadReader;

  constructor(
    private readonly catalog: Catalog,
    options: ReadOptions,
    private readonly progress?: Progress,
  ) {
    this.reader = new ThreadReader(
      options,
      (id) => catalog.withId((other) => other === id),
      (bytes) => progress?.advance(bytes),
    );
  }

  get threads(): Thread[] {
    return [...this.found.values()];
  }

  async everything(): Promise<void> {
    const groups = groupsOf(await this.catalog.all());
    this.progress?.expect(sum(groups, bytesOf));
    for (const files of groups) this.keep(await this.tryRead(files));
    this.findings.push(...this.catalog.findings);
    const oldestFirst = this.threads.sort((a, b) => (a.createdAt ?? 0) - (b.createdAt ?? 0));
    this.found.clear();
    this.keep(oldestFirst);
  }

  /** A thread with its other files, and its subagents, reviews and guardians. */
  async family(entry: Entry, named: boolean): Promise<void> {
    const others = await this.catalog.withId((id) => id === entry.threadId);
    const entries = [entry, ...others.filter((other) => path.resolve(other.path) !== path.resolve(entry.path))];
    const files = chooseFiles(entries, named ? entry.path : undefined);
    this.progress?.expect(bytesOf(files));
    this.keep(await this.reader.read(files));
    for (const thread of this.found.values()) await this.childrenOf(thread);
  }

  private async childrenOf(parent: Thread): Promise<void> {
    const lastRecord = largest(parent.turns, (turn) => turn.endedAt ?? 0);
    const lastWrite = largest(parent.files, (file) => statOf(file)?.mtimeMs ?? 0);
    const from = Math.min(parent.createdAt ?? 0, timeInId(parent.id) ?? Number.POSITIVE_INFINITY) - CLOCK_SLACK_MS;
    const candidates = await this.catalog.madeBetween(from, Math.max(lastRecord, lastWrite) + CLOCK_SLACK_MS);
    for (const group of groupBy(candidates, (entry) => entry.threadId).values()) {
      const [{ identity, path: file }] = group;
      if (!identity || !isChild(identity) || this.found.has(identity.id)) continue;
      const possible = isOrphan(identity) && ranDuring(identity, parent);
      if (identity.parentId !== parent.id && !possible) continue;
      const files = chooseFiles(group);
      this.progress?.expect(bytesOf(files));
      const threads = await this.tryRead(files);
      if (!possible || threads.some((orphan) => ranReviewFor(parent, orphan))) this.keep(threads);
      else if (threads.length > 0) this.findings.push(possiblyRelated(identity, file));
    }
  }

  private tryRead(files: ThreadFiles): Promise<Thread[]> {
    return this.reader.read(files).catch((error) => {
      this.findings.push(unreadable(files.paths[0] ?? "", error));
      return [];
    });
  }

  /** A thread can stand both in a file of its own and in a joined one. The fuller of the two is kept. */
  private keep(threads: readonly Thread[]): void {
    for (const thread of threads) {
      const known = this.found.get(thread.id);
      if (!known || requestsOf(thread.turns).length > requestsOf(known.turns).length) this.found.set(thread.id, thread);
    }
  }
}

/** A guardian may be set up when the session starts, before any turn. */
function ranDuring(orphan: Identity, parent: Thread): boolean {
  const made = orphan.createdAt ?? 0;
  const end = largest(parent.turns, (turn) => turn.endedAt ?? 0);
  return !isChild(parent) && orphan.cwd === parent.cwd && (parent.createdAt ?? 0) <= made && made <= end;
}

function possiblyRelated({ id, relation }: Identity, file: string): Finding {
  const message = `${relation} thread ${shortId(id)} ran during this session but names no parent; it is not counted`;
  return { code: "possibly-related", source: { file, line: 1 }, message };
}
