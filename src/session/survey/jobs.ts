// The work that the main thread shares with worker threads. Each takes the next item of a job until none is left.
import { type Catalog, type Listed, readListed } from "../../codex/files/catalog.ts";
import { type Digested, digesterOf } from "./digests.ts";

/** What each kind of job gives for an item, which is a file's path or a root thread's id. */
export interface Results {
  /** Undefined if the file cannot be read. The catalog then tries again, and reports the fault. */
  headers: Listed | null | undefined;
  families: Digested;
}

export interface Job<Kind extends keyof Results = keyof Results> {
  kind: Kind;
  items: readonly string[];
  /** In shared memory: the next item to take, and the kibibytes read so far. */
  counters: Int32Array;
}

const NEXT_ITEM = 0;
const KIBIBYTES_READ = 1;

export function jobOf<Kind extends keyof Results>(kind: Kind, items: readonly string[]): Job<Kind> {
  return { kind, items, counters: new Int32Array(new SharedArrayBuffer(8)) };
}

export const bytesRead = ({ counters }: Job): number => Atomics.load(counters, KIBIBYTES_READ) * 1024;

/** Gives the results of the items that this thread took. */
export async function work<Kind extends keyof Results>(
  { kind, items, counters }: Job<Kind>,
  catalog: Catalog,
  onRead?: () => void,
): Promise<Map<string, Results[Kind]>> {
  const tasks: { [One in keyof Results]: (item: string) => Promise<Results[One]> } = {
    headers: (path) => readListed(path).catch(() => undefined),
    families: digesterOf(catalog, (bytes) => {
      Atomics.add(counters, KIBIBYTES_READ, bytes >> 10);
      onRead?.();
    }),
  };
  const results = new Map<string, Results[Kind]>();
  const next = () => items[Atomics.add(counters, NEXT_ITEM, 1)];
  for (let item = next(); item !== undefined; item = next()) results.set(item, await tasks[kind](item));
  return results;
}
