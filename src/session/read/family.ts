import path from "node:path";
import { type Catalog, type Kinship, type Listed, unreadable } from "../../codex/catalog.ts";
import { idsInName } from "../../codex/home.ts";
import { delegatedReviews } from "../../ledger/lineage/reviews.ts";
import { linkThreads, ranReviewFor } from "../../ledger/lineage/tree.ts";
import { isChild } from "../../model/family.ts";
import type { Finding } from "../../model/findings.ts";
import type { Need, ReadOptions } from "../../model/needs.ts";
import { timeInId } from "../../model/source.ts";
import type { Thread } from "../../model/thread.ts";
import { requestsOf } from "../../model/totals.ts";
import { sum } from "../../model/usage.ts";
import { groupBy, largest, smallest } from "../../support/collections.ts";
import { errorMessage } from "../../support/errors.ts";
import { shortId } from "../../support/words.ts";
import { CatalogRelatives } from "./relatives.ts";
import { type Progress, ThreadReader } from "./thread.ts";

/** A child's id is made a moment before or after the parent writes of it. */
const CLOCK_SLACK_MS = 60_000;

/** No child of this thread has an older id. */
export const firstChildAt = ({ id, createdAt }: Kinship): number =>
  Math.min(createdAt ?? 0, timeInId(id) ?? Number.POSITIVE_INFINITY) - CLOCK_SLACK_MS;

const bytesOf = (catalog: Catalog, files: readonly Listed[]): number =>
  sum(files, (file) => catalog.statOf(file.path)?.size ?? 0);

const lastRecordOf = ({ turns }: Thread): number => largest(turns, (turn) => turn.endedAt ?? 0);

/** Threads that were read together, linked, and what could not be read. They are one family, unless a file joins several. */
export interface Gathered {
  threads: Thread<Need>[];
  findings: Finding[];
}

/** Reads a thread with its other files, and its subagents, reviews and guardians. */
export class FamilyReader {
  readonly relatives: CatalogRelatives;
  private readonly reader: ThreadReader;

  constructor(
    private readonly catalog: Catalog,
    options: ReadOptions,
    private readonly progress?: Progress,
  ) {
    this.relatives = new CatalogRelatives(catalog);
    this.reader = new ThreadReader(options, this.relatives, (bytes) => progress?.advance(bytes));
  }

  /** The session that the user named, by its file if `byPath`. A fault in that thread's own files is an error. */
  async readNamed(file: Listed, byPath: boolean): Promise<Gathered> {
    const { catalog, progress } = this;
    const others = await catalog.filesOf(file.threadId);
    const files = [file, ...others.filter((other) => path.resolve(other.path) !== path.resolve(file.path))];
    progress?.expect(bytesOf(catalog, files));
    const first = await this.reader.read(files, byPath ? file.path : undefined);
    const { threads, findings } = await this.gather(first, [], async (parents) => {
      const lastWrite = ({ files }: Thread) => largest(files, (one) => catalog.statOf(one)?.mtimeMs ?? 0);
      const end = largest(parents, (thread) => Math.max(lastRecordOf(thread), lastWrite(thread)));
      await catalog.readMadeBetween(smallest(parents, firstChildAt), end + CLOCK_SLACK_MS);
      const ids = await this.childrenOf(parents);
      const next: Listed[] = [];
      for (const id of ids) next.push(...(await catalog.filesOf(id)));
      progress?.expect(bytesOf(catalog, next));
      return ids;
    });
    const ids = new Set<string | undefined>(threads.map(({ id }) => id));
    for (const [other, fault] of catalog.unreadable) if (ids.has(idsInName(other)?.threadId)) findings.push(fault);
    return { threads, findings: [...findings, ...this.possiblyRelated(threads)] };
  }

  /** One of a folder's families. The catalog must have read the headers of its children. */
  async read(threadId: string): Promise<Gathered> {
    const findings: Finding[] = [];
    return this.gather(await this.tryRead(threadId, findings), findings, async (threads) => {
      // A thread that stands in another's file may have a file to itself as well, and so may its parent.
      const joined = threads.filter(({ id }) => id !== threadId);
      const parentIds = joined.flatMap((thread) => (isChild(thread) && thread.parentId) || []);
      return [...joined.map(({ id }) => id), ...parentIds, ...(await this.childrenOf(threads))];
    });
  }

  /** Reads generation after generation, until `next` gives no id that is new. */
  private async gather(
    first: Thread<Need>[],
    findings: Finding[],
    next: (threads: readonly Thread[]) => Promise<string[]>,
  ): Promise<Gathered> {
    const found = new Map<string, Thread<Need>>();
    const asked = new Set([first[0]?.id]);
    for (let generation = first; generation.length > 0; ) {
      for (const thread of generation) keepFuller(found, thread);
      const ids = await next(generation);
      generation = [];
      for (const id of ids) {
        if (asked.has(id)) continue;
        asked.add(id);
        generation.push(...(await this.tryRead(id, findings)));
      }
    }
    return { threads: linkThreads([...found.values()]), findings };
  }

  /** Their ids, each parent's oldest first. */
  private async childrenOf(parents: readonly Thread[]): Promise<string[]> {
    const ids: string[] = [];
    for (const parent of parents) {
      const files = [
        ...(await this.relatives.ask("childrenOf", parent.id)),
        ...(await this.namelessReviewersOf(parent)),
      ];
      for (const { threadId } of files.sort(oldestFirst)) ids.push(threadId);
    }
    return ids;
  }

  /** Up to Codex 0.125 a reviewer's header names no parent, and only its first turn shows whose review it ran. */
  private async namelessReviewersOf(parent: Thread): Promise<Listed[]> {
    if (delegatedReviews(parent).length === 0) return [];
    const [from, to] = [firstChildAt(parent), lastRecordOf(parent) + CLOCK_SLACK_MS];
    const candidates = (await this.relatives.ask("orphans")).filter(({ identity }) => {
      const made = identity?.createdAt ?? from;
      return identity?.relation === "review" && from <= made && made <= to;
    });
    const reviewers: Listed[] = [];
    for (const [id, files] of groupBy(candidates, ({ threadId }) => threadId)) {
      const reviewer = (await this.reader.ledgerOf(id, files))?.thread(null);
      if (reviewer && ranReviewFor(parent, reviewer)) reviewers.push(files[0]);
    }
    return reviewers;
  }

  /** A child that names no parent may be of this session if it began in its folder and in its time. */
  private possiblyRelated(threads: readonly Thread[]): Finding[] {
    const roots = threads.filter((thread) => !isChild(thread));
    const counted = new Set(threads.map(({ id }) => id));
    const orphans = groupBy(this.catalog.startedFrom(null), ({ threadId }) => threadId);
    return [...orphans.values()].flatMap(([{ path: file, identity }]): Finding[] => {
      if (!identity || counted.has(identity.id)) return [];
      const made = identity.createdAt ?? 0;
      const ranDuring = (root: Thread) =>
        root.cwd === identity.cwd && (root.createdAt ?? 0) <= made && made <= lastRecordOf(root);
      const message = `${identity.relation} thread ${shortId(identity.id)} ran during this session but names no parent; it is not counted`;
      return roots.some(ranDuring) ? [{ code: "possibly-related", source: { file, line: 1 }, message }] : [];
    });
  }

  private async tryRead(threadId: string, findings: Finding[]): Promise<Thread<Need>[]> {
    const files = await this.relatives.ask("filesOf", threadId);
    try {
      return await this.reader.read(files);
    } catch (error) {
      const faulty = files.find((file) => errorMessage(error).includes(file.path)) ?? files[0];
      this.relatives.noteFault();
      findings.push(unreadable(faulty?.path ?? "", error));
      return [];
    }
  }
}

export const oldestFirst = (a: Listed, b: Listed): number =>
  (a.identity?.createdAt ?? 0) - (b.identity?.createdAt ?? 0) || (a.path < b.path ? -1 : 1);

/** A thread can stand both in a file of its own and in a joined one. */
function keepFuller(found: Map<string, Thread<Need>>, thread: Thread<Need>): void {
  const known = found.get(thread.id);
  if (!known || requestsOf(thread.turns).length > requestsOf(known.turns).length) found.set(thread.id, thread);
}
