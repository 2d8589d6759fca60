import type { Listed } from "../../codex/catalog.ts";
import { idsInName } from "../../codex/home.ts";
import { RolloutReader } from "../../codex/rollout/reader.ts";
import { type Chunks, chunksReadAhead } from "../../files/bytes.ts";
import { statOf } from "../../files/disk.ts";
import { Ledger, type RolloutFile } from "../../ledger/ledger.ts";
import { parentNotFound } from "../../ledger/lineage/absent.ts";
import type { ThreadLedger } from "../../ledger/thread.ts";
import type { Finding } from "../../model/findings.ts";
import { type Need, type ReadOptions, USAGE_ONLY } from "../../model/needs.ts";
import type { Thread } from "../../model/thread.ts";
import { groupBy } from "../../support/collections.ts";
import { InspectError } from "../../support/errors.ts";
import { beginsWith, type Copies, departureOf, type PlacedRequest, recordedRequestsOf, rolloutsOf } from "./copies.ts";
import type { Relatives } from "./relatives.ts";

/** Told how many more bytes are to be read, and how many more have been. */
export interface Progress {
  expect(amount: number): void;
  advance(amount: number): void;
}

export function rolloutFile(path: string): RolloutFile {
  const ids = idsInName(path);
  return { path, threadId: ids?.threadId ?? null, rolloutId: ids?.rolloutId ?? null };
}

/** A file this large leaves the other processors with nothing to do, so one of them may as well read it. */
const LARGE_FILE_BYTES = 64 * 2 ** 20;

/** Forks of one parent are usually read one after the other. */
const PARENTS_KEPT = 4;

async function feed(
  ledger: Ledger,
  file: RolloutFile,
  options: ReadOptions,
  read: (reader: RolloutReader) => Promise<void> = (reader) => reader.readFile(),
): Promise<Ledger> {
  const sink = ledger.open(file);
  await read(new RolloutReader(file.path, options, sink));
  sink.end();
  return ledger;
}

const duplicate = (file: string): Finding => ({
  code: "duplicate-file",
  source: { file, line: 1 },
  message: "a second copy of the thread; it is counted once",
});

/**
 * Of one rollout's copies, what must be read to count every request once: the fullest, then each other one from the line
 * where it went on differently, and any that has further rollouts joined to it.
 */
async function partsOf([first, ...others]: Copies): Promise<RolloutFile[]> {
  const differing = others.filter((copy) => !beginsWith(first, copy));
  if (differing.length === 0) return [rolloutFile(first)];
  const copies: { path: string; requests: PlacedRequest[]; joinsOthers: boolean }[] = [];
  for (const path of [first, ...differing]) {
    const [ledger, ...joined] = (await feed(new Ledger(USAGE_ONLY), rolloutFile(path), USAGE_ONLY)).threads.values();
    const requests = ledger ? recordedRequestsOf(ledger.thread(null)) : [];
    copies.push({ path, requests, joinsOthers: joined.length > 0 });
  }
  const parts: RolloutFile[] = [];
  let known: PlacedRequest[] = [];
  for (const { path, requests, joinsOthers } of copies.sort((a, b) => b.requests.length - a.requests.length)) {
    const ownFromLine = parts.length > 0 ? departureOf(requests, known) : null;
    if (ownFromLine !== null) parts.push({ ...rolloutFile(path), ownFromLine });
    else if (parts.length === 0 || joinsOthers) parts.push(rolloutFile(path));
    known = known.concat(requests);
  }
  return parts;
}

/** Reads threads from their files, and a fork's parent or siblings where only they show what was copied. */
export class ThreadReader {
  private readonly parents = new Map<string, ThreadLedger>();
  private siblings: { parentId: string; ledgers: ThreadLedger[] } | null = null;

  constructor(
    private readonly options: ReadOptions,
    private readonly relatives: Relatives,
    private readonly onBytes: (bytes: number) => void = () => {},
  ) {}

  /**
   * Gives more than one thread if a file is several rollouts joined.
   * If the user named one of the files, its copies are not looked into.
   */
  async read(files: readonly Listed[], named?: string): Promise<Thread<Need>[]> {
    const rollouts = rolloutsOf(files, named);
    const ledger = new Ledger(this.options);
    const unused = new Set(rollouts.flat());
    for (const copies of rollouts) {
      for (const part of copies[0] === named ? [rolloutFile(named)] : await partsOf(copies)) {
        await feed(ledger, part, this.options, (reader) =>
          (statOf(part.path)?.size ?? 0) > LARGE_FILE_BYTES
            ? reader.read(chunksReadAhead(part.path, this.onBytes))
            : reader.readFile({ onBytes: this.onBytes }),
        );
        unused.delete(part.path);
      }
    }
    const threads = await this.resolve(ledger);
    for (const file of unused) threads[0]?.findings.push(duplicate(file));
    return threads;
  }

  async readStream(name: string, chunks: Chunks): Promise<Thread<Need>[]> {
    const ledger = new Ledger(this.options);
    return this.resolve(await feed(ledger, rolloutFile(name), this.options, (reader) => reader.read(chunks)));
  }

  async resolve({ threads: ledgers }: Ledger): Promise<Thread<Need>[]> {
    const threads: Thread<Need>[] = [];
    for (const ledger of ledgers.values()) threads.push(await this.threadOf(ledger, ledgers));
    return threads;
  }

  private async threadOf(ledger: ThreadLedger, beside: ReadonlyMap<string, ThreadLedger>): Promise<Thread<Need>> {
    const parentId = ledger.header.forkedFromId ?? ledger.parentId;
    if (parentId === null) return ledger.thread(null);
    const { needsParent } = ledger;
    const parent = needsParent ? (beside.get(parentId) ?? (await this.parent(parentId))) : null;
    const siblings = needsParent && !parent ? await this.startedFrom(parentId) : [];
    const thread = ledger.thread(
      parent,
      siblings.filter(({ header }) => header.id !== ledger.header.id),
    );
    if (!thread.inheritance || parent || beside.has(parentId)) return thread;
    const notFound = needsParent || !(await this.relatives.ask("has", parentId)).length ? parentNotFound(thread) : null;
    if (notFound) thread.findings.push(notFound);
    return thread;
  }

  private async parent(id: string): Promise<ThreadLedger | null> {
    const files = await this.relatives.ask("filesOf", id);
    const ledger = this.parents.get(id) ?? (await this.ledgerOf(id, files));
    if (ledger && !this.parents.has(id)) {
      for (const old of [...this.parents.keys()].slice(0, 1 - PARENTS_KEPT)) this.parents.delete(old);
      this.parents.set(id, ledger);
    }
    return ledger;
  }

  private async startedFrom(parentId: string): Promise<ThreadLedger[]> {
    const files = await this.relatives.ask("startedFrom", parentId);
    if (this.siblings?.parentId === parentId) return this.siblings.ledgers;
    const all: (ThreadLedger | null)[] = [];
    for (const [id, own] of groupBy(files, ({ threadId }) => threadId)) all.push(await this.ledgerOf(id, own));
    const ledgers = all.filter((ledger) => ledger !== null);
    this.siblings = ledgers.length === all.length ? { parentId, ledgers } : null;
    return ledgers;
  }

  /** A relative's usage, or null if its files cannot be read. The fault is reported where that thread itself is read. */
  async ledgerOf(id: string, files: readonly Listed[]): Promise<ThreadLedger | null> {
    if (!files.some(({ identity }) => identity)) return null;
    const ledger = new Ledger(USAGE_ONLY);
    try {
      for (const copies of rolloutsOf(files))
        for (const part of await partsOf(copies)) await feed(ledger, part, USAGE_ONLY);
    } catch (error) {
      if (!(error instanceof InspectError)) throw error;
      this.relatives.noteFault();
      return null;
    }
    return ledger.threads.get(id) ?? null;
  }
}
