import { availableParallelism } from "node:os";
import type { Catalog, Listed } from "../codex/files/catalog.ts";
import { isCompressed } from "../codex/files/home.ts";
import { Scout } from "../codex/rollout/scout/scout.ts";
import { sum } from "../model/usage.ts";
import { tuneForLongRead } from "./tuning.ts";

/** Roughly how fast a plain file is read and scanned. A byte of an archive takes as long as this many plain ones. */
const BYTES_A_MS = 2 ** 20;
const ARCHIVE_WEIGHT = 12;

/** A thread takes about this long to start. */
const THREAD_START_MS = 60;

/** The size of a plain file that would take as long to read as this one. */
export const plainBytesOf = (catalog: Catalog, path: string): number =>
  (catalog.statOf(path)?.size ?? 0) * (isCompressed(path) ? ARCHIVE_WEIGHT : 1);

/** A scout for files that will be read in this order. Null if it would not pay. */
export function scoutFor(catalog: Catalog, files: readonly Listed[]): Scout | null {
  const errands = files.map(({ path }) => ({ file: path, ms: plainBytesOf(catalog, path) / BYTES_A_MS }));
  if (sum(errands, ({ ms }) => ms) <= THREAD_START_MS) return null;
  if (availableParallelism() > 1) return new Scout(errands, tuneForLongRead);
  tuneForLongRead();
  return null;
}
