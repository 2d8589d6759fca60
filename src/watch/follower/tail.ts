import { setImmediate as breathe } from "node:timers/promises";
import { isCompressed } from "../../codex/home.ts";
import type { RolloutReader } from "../../codex/rollout/reader.ts";
import { fileChunks } from "../../files/bytes.ts";
import type { SeenFile } from "./home-files.ts";

/** Enough to hold a line's time or a turn's id, so other content will not match by chance. */
const REMEMBERED_BYTES = 4096;

function bytesAt(path: string, start: number, length: number): Buffer {
  for (const chunk of fileChunks(path, { start, chunkBytes: length })) return Buffer.from(chunk);
  return Buffer.alloc(0);
}

/** Reads one rollout as it grows. A half-written line waits in the reader until its end comes. */
export class Tail {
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
