// Keeps what was read of each file, and what tasks made of each family, for as long as the files stay as they are.
// The cache may be thrown away at any time, so whatever is wrong with one of its files, that file counts as absent.
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { isDeepStrictEqual } from "node:util";
import { deserialize, serialize } from "node:v8";
import { crc32 } from "node:zlib";
import { storedPath } from "../codex/captures/stored-path.ts";
import type { Catalog, Listed } from "../codex/catalog.ts";
import { makeFolder, PARTIAL_FILE, replaceFile, statOf } from "../files/disk.ts";
import type { Need } from "../model/needs.ts";
import type { Period } from "../model/period.ts";
import { DAY_MS, MINUTE_MS } from "../support/durations.ts";
import { VERSION } from "../support/package.ts";
import type { Folders } from "./find.ts";
import { type Answer, CatalogRelatives } from "./read/relatives.ts";
import { cutFor } from "./select.ts";
import type { FamilyResult, Job, Outcome, Task } from "./task.ts";

/** File systems take their times from a clock that moves in ticks. Those that keep whole seconds can have ticks of two. */
const FINE_TICK_MS = 20;
const COARSE_TICK_MS = 2000;

/**
 * Text that changes whenever a file does. The change time catches a rewrite that kept the size and put the modification
 * time back, as Codex's migration can.
 */
const stampOf = ({ size, mtimeMs, ctimeMs, ino }: fs.Stats): string => `${size} ${mtimeMs} ${ctimeMs} ${ino}`;

/** A file that changed in the tick in which the run began could change again, and keep its stamp. */
function isAtRest({ ctimeMs }: fs.Stats, runBeganAt: number): boolean {
  return runBeganAt - ctimeMs > (ctimeMs % 1000 === 0 ? COARSE_TICK_MS : FINE_TICK_MS);
}

/** Any new build may count differently, so the program's own file is stamped like a rollout. */
function buildKey(): string {
  const program = statOf(fileURLToPath(import.meta.url));
  return `${VERSION} ${process.version} ${program && stampOf(program)}`;
}

const CHECKSUM_BYTES = 4;
const OWN_FILE = /^[0-9a-f]{8}\.cache$/;

/** A cache file that has not changed for this long is of folders that are gone, or is cheap to make again. */
const UNUSED_MS = 30 * DAY_MS;

/** A partial file this old was left by a run that was killed. */
const ABANDONED_MS = 10 * MINUTE_MS;

function removeOldFiles(folder: string): void {
  for (const name of fs.readdirSync(folder)) {
    const keptMs = OWN_FILE.test(name) ? UNUSED_MS : PARTIAL_FILE.test(name) ? ABANDONED_MS : Number.POSITIVE_INFINITY;
    const file = path.join(folder, name);
    if (Date.now() - (statOf(file)?.mtimeMs ?? Date.now()) > keptMs) fs.rmSync(file, { force: true });
  }
}

/** A map that lies in one file: a checksum, a key, and the entries in V8's own serialisation. */
class CacheFile<Value> {
  readonly entries: Map<string, Value>;
  private hasChanged = false;
  private readonly file: string;
  private readonly key: Buffer;

  constructor(folder: string, name: string) {
    this.file = path.join(folder, `${crc32(name).toString(16).padStart(8, "0")}.cache`);
    this.key = Buffer.from(`${buildKey()} ${name}\n`);
    this.entries = this.read() ?? new Map();
  }

  set(id: string, value: Value): void {
    this.entries.set(id, value);
    this.hasChanged = true;
  }

  /** Writes the entries that still hold, if anything has changed. */
  async save(holds: (value: Value, id: string) => boolean): Promise<void> {
    const { file, key, entries } = this;
    for (const [id, value] of entries) if (!holds(value, id)) this.hasChanged = entries.delete(id);
    if (!this.hasChanged) return;
    const body = serialize(entries);
    const checksum = Buffer.alloc(CHECKSUM_BYTES);
    checksum.writeUInt32LE(crc32(body, crc32(key)));
    try {
      makeFolder(path.dirname(file), 0o700);
      removeOldFiles(path.dirname(file));
      await replaceFile(file, [checksum, key, body], { mode: 0o600 });
    } catch {
      // On a full or read-only disk, the next run reads the rollouts again.
    }
  }

  private read(): Map<string, Value> | null {
    const { file, key } = this;
    try {
      if (!statOf(file)?.isFile()) return null;
      const bytes = fs.readFileSync(file);
      const body = bytes.subarray(CHECKSUM_BYTES);
      const isSound = key.equals(body.subarray(0, key.length)) && bytes.readUInt32LE() === crc32(body);
      return isSound ? deserialize(body.subarray(key.length)) : null;
    } catch {
      return null;
    }
  }
}

/** What the catalog has read of a file. Either may not have been asked for. */
interface KeptFile {
  stamp: string;
  header: Listed | null | undefined;
  lastRecordAt: number | undefined;
}

interface KeptOutcome {
  questions: [question: Answer[0], id: string][];
  threadIds: string[];
  /** The answers to the questions, with the stamps of those files and of the threads' captures. */
  signature: string;
  /** For each family. They decide whether it holds for another period. */
  cuts: { extent: Period | null; cut: Period }[];
  /** Its families. They are unpacked only when their turn comes. */
  bytes: Buffer;
}

/** The cache of one list of folders. */
export class Cache {
  private readonly catalog: Catalog;
  private readonly name: string;
  /** Null for a file that has only just changed. */
  private readonly stamps = new Map<string, string | null>();
  private readonly files: CacheFile<KeptFile>;

  /** Must be made before the catalog has looked into any file. It gives the catalog what still holds. */
  constructor(
    private readonly folder: string,
    { folders, catalog }: Folders,
  ) {
    this.catalog = catalog;
    // Findings name files as the user did, so `.` and its full path are two lists.
    this.name = JSON.stringify(folders.map((one) => [one, path.resolve(one)]));
    this.files = new CacheFile(folder, this.name);
    // Every file is stamped before any is read, so that one that grows meanwhile is read again next time.
    for (const file of catalog.paths) this.stamps.set(file, this.stampAtRest(catalog.statOf(file)));
    for (const [file, { stamp, header, lastRecordAt }] of this.files.entries) {
      if (stamp !== this.stamps.get(file)) continue;
      if (header !== undefined) catalog.known.set(file, header);
      if (lastRecordAt !== undefined) catalog.lastRecords.set(file, lastRecordAt);
    }
  }

  async saveFiles(): Promise<void> {
    const { catalog, files, stamps } = this;
    for (const [file, stamp] of stamps) {
      const header = catalog.headers.has(file) ? catalog.headers.get(file) : catalog.known.get(file);
      const lastRecordAt = catalog.lastRecords.get(file);
      const kept = files.entries.get(file);
      const isKept = kept?.stamp === stamp && kept.header === header && kept.lastRecordAt === lastRecordAt;
      if (stamp && !isKept) files.set(file, { stamp, header, lastRecordAt });
    }
    await files.save(({ stamp }, file) => stamp === stamps.get(file));
  }

  /** The outcomes of one task, by the id of the thread that reading started from. */
  outcomesOf<Result>({ name, cutsToPeriod }: Task<Need, unknown, Result>, { period, ...job }: Job) {
    const kept = new CacheFile<KeptOutcome>(this.folder, `${this.name} ${name} ${JSON.stringify(job)}`);
    const relatives = new CatalogRelatives(this.catalog);
    const fitsPeriod = ({ cuts }: KeptOutcome) =>
      !cutsToPeriod || cuts.every((family) => isDeepStrictEqual(family.cut, cutFor(family, period)));
    return {
      /** Gives a function that unpacks the families, or null if they must be read. */
      find: async (threadId: string): Promise<(() => FamilyResult<Result>[]) | null> => {
        const entry = kept.entries.get(threadId);
        if (!entry || !fitsPeriod(entry)) return null;
        for (const [question, id] of entry.questions) await relatives.ask(question, id);
        const signature = this.signatureOf(relatives.takeGrounds().answers, entry.threadIds, job.stateFolder);
        return signature === entry.signature ? () => deserialize(entry.bytes) : null;
      },
      keep: (threadId: string, { families, grounds: { answers, hadFault } }: Outcome<Result>): void => {
        const threadIds = families.flatMap(({ outline }) => outline.threadIds);
        const signature = hadFault ? null : this.signatureOf(answers, threadIds, job.stateFolder);
        if (signature === null) return;
        const questions = answers.map(([question, id]): [Answer[0], string] => [question, id]);
        const cuts = families.map(({ outline, cut }) => ({ extent: outline.extent, cut }));
        kept.set(threadId, { questions, threadIds, signature, cuts, bytes: serialize(families) });
      },
      /** What this run did not look at stays, unless its thread is gone. */
      save: (): Promise<void> => {
        const headers = [...this.catalog.known.values(), ...this.catalog.headers.values()];
        const threadIds = new Set(headers.map((header) => header?.threadId));
        return kept.save((_, threadId) => threadIds.has(threadId));
      },
    };
  }

  private stampAtRest(stats: fs.Stats | undefined): string | null {
    return stats && isAtRest(stats, this.catalog.listedAt) ? stampOf(stats) : null;
  }

  /** Null if one of the files has only just changed. */
  private signatureOf(answers: readonly Answer[], threadIds: readonly string[], stateFolder: string | null) {
    const stamped = (file: string) => this.stamps.get(file) && `${file} ${this.stamps.get(file)}`;
    const parts = answers.map(([question, , paths]) =>
      question === "has" ? [String(paths.length > 0)] : paths.map(stamped).sort(),
    );
    const captures = stateFolder === null ? [] : threadIds.flatMap((id) => statOf(storedPath(stateFolder, id)) ?? []);
    parts.push(captures.map((stats) => this.stampAtRest(stats)));
    return parts.every((part) => part.every(Boolean)) ? parts.map((part) => part.join("\0")).join("\n") : null;
  }
}
