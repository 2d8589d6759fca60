import type { Chunks } from "../codex/files/bytes.ts";
import { chooseFiles, type Entry, type ThreadFiles } from "../codex/files/catalog.ts";
import { idsInName } from "../codex/files/home.ts";
import { RolloutReader } from "../codex/rollout/reader.ts";
import { Ledger, type RolloutFile } from "../ledger/ledger.ts";
import type { ThreadLedger } from "../ledger/thread.ts";
import { Detail, type ReadOptions } from "../model/events.ts";
import type { Finding } from "../model/findings.ts";
import type { Thread } from "../model/thread.ts";

/** Told how many more bytes are to be read, and how many more have been. */
export interface Progress {
  expect(amount: number): void;
  advance(amount: number): void;
}

export function rolloutFile(path: string): RolloutFile {
  const ids = idsInName(path);
  return { path, threadId: ids?.threadId ?? null, rolloutId: ids?.rolloutId ?? null };
}

/** Forks of one parent are usually read one after the other. */
const PARENTS_KEPT = 4;

/** Reads threads from their files, and a fork's parent where only that shows what was copied. */
export class ThreadReader {
  private readonly parents = new Map<string, ThreadLedger | null>();

  constructor(
    private readonly options: ReadOptions,
    private readonly entriesOf: (threadId: string) => Promise<Entry[]>,
    private readonly onBytes: (bytes: number) => void = () => {},
  ) {}

  /** Gives more than one thread if a file is several rollouts joined. */
  async read({ paths, copies }: ThreadFiles): Promise<Thread[]> {
    const threads = await this.resolve(await this.fold(paths, this.options, this.onBytes));
    const message = "a second copy of the thread; it is counted once";
    threads[0]?.findings.push(
      ...copies.map((file): Finding => ({ code: "duplicate-file", source: { file, line: 1 }, message })),
    );
    return threads;
  }

  async readStream(name: string, chunks: Chunks): Promise<Thread[]> {
    const ledger = new Ledger(this.options.detail >= Detail.items);
    await feed(ledger, name, this.options, (reader) => reader.read(chunks));
    return this.resolve(ledger);
  }

  async resolve({ threads: ledgers }: Ledger): Promise<Thread[]> {
    const threads: Thread[] = [];
    for (const ledger of ledgers.values()) {
      const parentId = ledger.header.forkedFromId ?? ledger.parentId;
      const parent =
        parentId !== null && ledger.needsParent ? (ledgers.get(parentId) ?? (await this.parent(parentId))) : null;
      threads.push(ledger.thread(parent));
    }
    return threads;
  }

  private async fold(
    paths: readonly string[],
    options: ReadOptions,
    onBytes: (bytes: number) => void,
  ): Promise<Ledger> {
    const ledger = new Ledger(options.detail >= Detail.items);
    for (const path of paths) await feed(ledger, path, options, (reader) => reader.readFile(onBytes));
    return ledger;
  }

  private async parent(id: string): Promise<ThreadLedger | null> {
    if (!this.parents.has(id)) {
      const { paths } = chooseFiles(await this.entriesOf(id));
      const { threads } = await this.fold(paths, { ...this.options, detail: Detail.usage }, () => {});
      for (const old of [...this.parents.keys()].slice(0, 1 - PARENTS_KEPT)) this.parents.delete(old);
      this.parents.set(id, threads.get(id) ?? null);
    }
    return this.parents.get(id) ?? null;
  }
}

async function feed(
  ledger: Ledger,
  name: string,
  options: ReadOptions,
  read: (reader: RolloutReader) => Promise<void>,
): Promise<void> {
  const sink = ledger.open(rolloutFile(name));
  await read(new RolloutReader(name, options, sink));
  sink.end();
}
