import { setImmediate as breathe } from "node:timers/promises";
import { readEntry } from "../../codex/catalog.ts";
import { isCompressed } from "../../codex/home.ts";
import { RolloutReader } from "../../codex/rollout/reader.ts";
import { fileChunks } from "../../files/bytes.ts";
import { Ledger } from "../../ledger/ledger.ts";
import type { ReadOptions, TimelineNeeds } from "../../model/needs.ts";
import type { Thread } from "../../model/thread.ts";
import { NO_RELATIVES } from "../../session/read/relatives.ts";
import { rolloutFile, ThreadReader } from "../../session/read/thread.ts";
import { entryOf } from "../../support/collections.ts";
import type { HomeFiles, SeenFile } from "./home-files.ts";

/** Enough to hold a line's time or a turn's id, so other content will not match by chance. */
const REMEMBERED_BYTES = 4096;

function bytesAt(path: string, start: number, length: number): Buffer {
  for (const chunk of fileChunks(path, { start, chunkBytes: length })) return Buffer.from(chunk);
  return Buffer.alloc(0);
}

/** Reads one rollout as it grows. A half-written line waits in the reader until its end comes. */
class Tail {
  private offset = 0;
  private lastBytes = Buffer.alloc(0);
  /** An archive is read once, and whole. */
  private archive: SeenFile | null = null;

  constructor(private readonly reader: RolloutReader) {}

  /** Whether the file still holds what has been read. If not, it was truncated, rewritten, compressed or unpacked. */
  continues({ path, size, modifiedAt }: SeenFile): boolean {
    const { archive, offset, lastBytes } = this;
    if (archive) return size === archive.size && modifiedAt === archive.modifiedAt;
    return !isCompressed(path) && bytesAt(path, offset - lastBytes.length, lastBytes.length).equals(lastBytes);
  }

  async read(file: SeenFile, upTo = Number.POSITIVE_INFINITY): Promise<void> {
    if (this.archive) return;
    if (isCompressed(file.path)) {
      this.archive = file;
      return this.reader.read(fileChunks(file.path));
    }
    for (const chunk of fileChunks(file.path, { start: this.offset })) {
      const wanted = chunk.subarray(0, upTo - this.offset);
      this.offset += wanted.length;
      this.lastBytes = Buffer.concat([this.lastBytes, wanted.subarray(-REMEMBERED_BYTES)]).subarray(-REMEMBERED_BYTES);
      this.reader.push(wanted);
      if (this.offset >= upTo) break;
      // A large file must not hold up Ctrl-C, nor the answer to a batch that is under way.
      await breathe();
    }
  }
}

/** One thread's ledger, kept open so that only the new bytes of its files have to be read. */
export class FollowedThread {
  /** What has been read so far. More than one thread if a file is several rollouts joined. */
  threads: Thread<TimelineNeeds>[] = [];
  private readonly ledger: Ledger;
  private readonly tails = new Map<string, Tail>();
  private readonly resolver: ThreadReader;

  constructor(
    home: HomeFiles,
    private readonly options: ReadOptions,
  ) {
    this.ledger = new Ledger({ ...options, withoutFindings: true });
    this.resolver = new ThreadReader(options, {
      ...NO_RELATIVES,
      ask: async (question, id = "") =>
        question === "startedFrom" ? [] : Promise.all(home.of(id).map(({ path }) => readEntry(path))),
    });
  }

  continues(files: readonly SeenFile[]): boolean {
    return files.every((file) => this.tails.get(file.name)?.continues(file) ?? true);
  }

  /** Reads each file to its end, or as far as it reached in `earlier`. */
  async read(files: readonly SeenFile[], earlier: readonly SeenFile[] = []): Promise<void> {
    for (const file of files) {
      const open = () => new Tail(new RolloutReader(file.path, this.options, this.ledger.open(rolloutFile(file.path))));
      await entryOf(this.tails, file.name, open).read(file, earlier.find(({ name }) => name === file.name)?.size);
    }
    this.threads = await this.resolver.resolve(this.ledger);
  }
}
