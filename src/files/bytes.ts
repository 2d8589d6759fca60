import fs from "node:fs";
import { fileError } from "../support/errors.ts";
import { ArchiveError, gunzip, type Unpack, unzstd, utf16 } from "./archives.ts";

/** A chunk is valid only until the next one is asked for. */
export type Chunks = AsyncIterable<Buffer> | Iterable<Buffer>;

/** Small enough to be scanned while it is still in the processor's cache. */
const CHUNK_BYTES = 256 * 1024;

/** Large buffers begin 16 bytes into a page, where reads were five times slower on an AMD EPYC (4K aliasing). */
const ALIGNMENT_SHIFT = 48;

const bufferOf = (bytes: number): Buffer => Buffer.allocUnsafeSlow(bytes + ALIGNMENT_SHIFT).subarray(ALIGNMENT_SHIFT);

const spareBuffers: Buffer[] = [];

export interface ChunkOptions {
  /** Left out, the file may also be a pipe. */
  start?: number;
  chunkBytes?: number;
  /** May give the memory to read the next chunk into. */
  into?: () => Buffer | undefined;
  onBytes?: (bytes: number) => void;
}

/** Reads synchronously: from the page cache, a round trip through the thread pool costs more than the read. */
export function* fileChunks(path: string, options: ChunkOptions = {}): Generator<Buffer, void> {
  const { start, chunkBytes = CHUNK_BYTES, into, onBytes } = options;
  const buffer = spareBuffers.pop() ?? bufferOf(CHUNK_BYTES);
  let descriptor: number | undefined;
  try {
    descriptor = fs.openSync(path, "r");
    for (let position = start ?? null; ; ) {
      const target = into?.() ?? buffer;
      const length = fs.readSync(descriptor, target, 0, Math.min(chunkBytes, target.length), position);
      if (length === 0) return;
      if (position !== null) position += length;
      onBytes?.(length);
      yield target.subarray(0, length);
    }
  } catch (error) {
    throw fileError("read", path, error);
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
    spareBuffers.push(buffer);
  }
}

/** Large enough that handing a read to another thread costs little beside it. */
const AHEAD_BYTES = 2 ** 20;

/** For a large file: the system reads the next chunk on another processor while this one is in use. */
export async function* chunksReadAhead(path: string, onBytes?: (bytes: number) => void): AsyncGenerator<Buffer> {
  let handle: fs.promises.FileHandle | undefined;
  try {
    handle = await fs.promises.open(path);
    let spare = bufferOf(AHEAD_BYTES);
    for (let next = await handle.read(bufferOf(AHEAD_BYTES)); next.bytesRead > 0; ) {
      const { buffer, bytesRead } = next;
      const reading = handle.read(spare);
      // It is awaited below, unless the caller stops first.
      reading.catch(() => {});
      onBytes?.(bytesRead);
      yield buffer.subarray(0, bytesRead);
      [next, spare] = [await reading, buffer];
    }
  } catch (error) {
    throw fileError("read", path, error);
  } finally {
    await handle?.close();
  }
}

/** For a pipe, on which a synchronous read could wait for ever, and Ctrl-C with it. */
export async function* streamChunks(path: string): AsyncGenerator<Buffer> {
  try {
    yield* fs.createReadStream(path, { highWaterMark: CHUNK_BYTES });
  } catch (error) {
    throw fileError("read", path, error);
  }
}

const SIGNATURE_BYTES = 4;

/** By their first bytes. `pzstd` begins with a frame that decoders skip, whose first byte is 50 to 5f. */
const CONTAINERS: [RegExp, Unpack][] = [
  [/^28b52ffd|^5.2a4d18/, unzstd],
  [/^1f8b/, gunzip],
  [/^fffe/, utf16("utf-16le")],
  [/^feff/, utf16("utf-16be")],
];

function containerOf(head: Buffer): Unpack | undefined {
  const signature = head.toString("hex", 0, SIGNATURE_BYTES);
  return CONTAINERS.find(([pattern]) => pattern.test(signature))?.[1];
}

/** Whether a file's first chunk shows that it needs no unpacking. */
export const isPlain = (head: Buffer): boolean => head.length >= SIGNATURE_BYTES && !containerOf(head);

/** The UTF-8 bytes inside a file, whose container is told by its first bytes and never by its name. */
export async function* unpacked(chunks: Chunks): AsyncGenerator<Buffer> {
  const source = Symbol.asyncIterator in chunks ? chunks[Symbol.asyncIterator]() : chunks[Symbol.iterator]();
  async function* resumed(head: Buffer): AsyncGenerator<Buffer> {
    yield head;
    for (let next = await source.next(); !next.done; next = await source.next()) yield next.value;
  }
  try {
    let head: Buffer = Buffer.alloc(0);
    while (head.length < SIGNATURE_BYTES) {
      const next = await source.next();
      if (next.done) break;
      head = head.length === 0 && next.value.length >= SIGNATURE_BYTES ? next.value : Buffer.concat([head, next.value]);
    }
    const unpack = containerOf(head);
    yield* unpack ? unpack(resumed(head)) : resumed(head);
  } finally {
    await source.return?.();
  }
}

/** A file's unpacked bytes until there are more than `limit`, and whether an archive's fault ended them early. */
export async function readUnpacked(path: string, limit: number): Promise<{ bytes: Buffer; cut: boolean }> {
  const chunks: Buffer[] = [];
  let length = 0;
  let cut = false;
  try {
    for await (const chunk of unpacked(fileChunks(path))) {
      chunks.push(Buffer.from(chunk));
      length += chunk.length;
      if (length > limit) break;
    }
  } catch (error) {
    if (!(error instanceof ArchiveError)) throw error;
    cut = true;
  }
  return { bytes: Buffer.concat(chunks), cut };
}
