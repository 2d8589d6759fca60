// A shard is a zstd stream of records: a 16-bit id length, a 64-bit body length, the id and the body.
import { ArchiveError } from "../../files/archives.ts";
import { fileChunks, unpacked } from "../../files/bytes.ts";

const RECORD_HEAD_BYTES = 10;

/** Takes a stream apart in pieces of any length. */
class Pieces {
  private rest: Buffer = Buffer.alloc(0);

  constructor(private readonly chunks: AsyncIterator<Buffer>) {}

  /** Passes over the next bytes, and copies them into `target` if there is one. False if the stream ends first. */
  async pass(length: number, target?: Buffer): Promise<boolean> {
    for (let passed = 0; passed < length; ) {
      if (this.rest.length === 0) {
        const next = await this.chunks.next();
        if (next.done) return false;
        this.rest = next.value;
      }
      const piece = this.rest.subarray(0, length - passed);
      if (target) piece.copy(target, passed);
      passed += piece.length;
      this.rest = this.rest.subarray(piece.length);
    }
    return true;
  }

  async take(length: number): Promise<Buffer | null> {
    const bytes = Buffer.allocUnsafe(length);
    return (await this.pass(length, bytes)) ? bytes : null;
  }
}

/** The bodies of the records with these ids, as far as they are whole. `reserve` hears of each before it is held. */
export async function readShard(
  file: string,
  ids: ReadonlySet<string>,
  reserve: (bytes: number) => void,
): Promise<Map<string, Buffer>> {
  const bodies = new Map<string, Buffer>();
  const chunks = unpacked(fileChunks(file));
  const pieces = new Pieces(chunks);
  try {
    while (bodies.size < ids.size) {
      const head = await pieces.take(RECORD_HEAD_BYTES);
      const id = head && (await pieces.take(head.readUInt16LE(0)))?.toString();
      if (!head || !id) break;
      const length = Number(head.readBigUInt64LE(2));
      if (!ids.has(id)) {
        await pieces.pass(length);
        continue;
      }
      reserve(length);
      const body = await pieces.take(length);
      if (body) bodies.set(id, body);
    }
  } catch (error) {
    // A shard has no end while Codex is still writing it, so a cut is no fault in itself.
    if (!(error instanceof ArchiveError)) throw error;
  } finally {
    await chunks.return(undefined);
  }
  return bodies;
}
