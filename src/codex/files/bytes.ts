import fs from "node:fs";
import { errorMessage, fileError } from "../../support/errors.ts";

/** A chunk is valid only until the next one is asked for. */
export type Chunks = AsyncIterable<Buffer> | Iterable<Buffer>;

/** Everything before the fault has been delivered. */
export class ArchiveError extends Error {}

/** Small enough to be scanned while it is still in the processor's cache. */
const CHUNK_BYTES = 256 * 1024;

/** Large buffers begin 16 bytes into a page, where reads were five times slower on an AMD EPYC (4K aliasing). */
const ALIGNMENT_SHIFT = 48;

const spareBuffers: Buffer[] = [];

interface Range {
  /** Left out, the file may also be a pipe. */
  start?: number;
  chunkBytes?: number;
  /** Gives the memory to read the next chunk into. */
  into?: () => Buffer;
}

/** Reads synchronously: from the page cache, a round trip through the thread pool costs more than the read. */
export function* fileChunks(path: string, { start, chunkBytes = CHUNK_BYTES, into }: Range = {}): Generator<Buffer> {
  const buffer = spareBuffers.pop() ?? Buffer.allocUnsafeSlow(CHUNK_BYTES + ALIGNMENT_SHIFT).subarray(ALIGNMENT_SHIFT);
  let descriptor: number | undefined;
  try {
    descriptor = fs.openSync(path, "r");
    for (let position = start ?? null; ; ) {
      const target = into?.() ?? buffer;
      const length = fs.readSync(descriptor, target, 0, Math.min(chunkBytes, target.length), position);
      if (length === 0) return;
      if (position !== null) position += length;
      yield target.subarray(0, length);
    }
  } catch (error) {
    throw fileError("read", path, error);
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
    spareBuffers.push(buffer);
  }
}

interface Decoder {
  /** Without a chunk, the input has ended. Output reaches the callback before the promise settles. */
  push(chunk?: Buffer): void | Promise<void>;
}

type Emit = (chunk: Buffer) => void;

async function zstd(emit: Emit): Promise<Decoder> {
  const { Decompress } = await import("fzstd");
  const stream = new Decompress((data) => emit(Buffer.from(data)));
  // fzstd holds on to its input, and notices a cut only on the final push.
  return { push: (chunk) => stream.push(new Uint8Array(chunk ?? []), !chunk) };
}

async function gzip(emit: Emit): Promise<Decoder> {
  const { createGunzip } = await import("node:zlib");
  const { finished } = await import("node:stream/promises");
  const stream = createGunzip({ chunkSize: CHUNK_BYTES }).on("data", emit);
  const ended = finished(stream);
  const write = (chunk: Buffer) => new Promise<void>((resolve) => stream.write(chunk, () => resolve()));
  return {
    push(chunk) {
      if (chunk) return Promise.race([ended, write(chunk)]);
      stream.end();
      return ended;
    },
  };
}

/** What `>` writes in Windows PowerShell. */
const utf16 =
  (label: string) =>
  async (emit: Emit): Promise<Decoder> => {
    const decoder = new TextDecoder(label);
    return { push: (chunk) => emit(Buffer.from(decoder.decode(chunk, { stream: Boolean(chunk) }))) };
  };

const CONTAINERS: Record<string, (emit: Emit) => Promise<Decoder>> = {
  "28b5": zstd,
  "1f8b": gzip,
  fffe: utf16("utf-16le"),
  feff: utf16("utf-16be"),
};

const containerOf = (head: Buffer) => CONTAINERS[head.toString("hex", 0, 2)];

export const isPacked = (head: Buffer): boolean => containerOf(head) !== undefined;

/** Bounds what one step can inflate to. */
const DECODER_STEP_BYTES = 16 * 1024;

async function* decoded(
  chunks: AsyncIterable<Buffer>,
  create: (emit: Emit) => Promise<Decoder>,
): AsyncGenerator<Buffer> {
  const output: Buffer[] = [];
  const decoder = await create((chunk) => output.push(chunk));
  async function* step(chunk?: Buffer): AsyncGenerator<Buffer> {
    try {
      await decoder.push(chunk);
    } catch (error) {
      yield* output;
      throw new ArchiveError(errorMessage(error));
    }
    yield* output.splice(0);
  }
  for await (const chunk of chunks) {
    for (let at = 0; at < chunk.length; at += DECODER_STEP_BYTES)
      yield* step(chunk.subarray(at, at + DECODER_STEP_BYTES));
  }
  yield* step();
}

/** The UTF-8 bytes inside a file, whose container is told by its first two bytes and never by its name. */
export async function* unpacked(chunks: Chunks): AsyncGenerator<Buffer> {
  const source = Symbol.asyncIterator in chunks ? chunks[Symbol.asyncIterator]() : chunks[Symbol.iterator]();
  async function* resumed(head: Buffer): AsyncGenerator<Buffer> {
    yield head;
    for (let next = await source.next(); !next.done; next = await source.next()) yield next.value;
  }
  try {
    let head: Buffer = Buffer.alloc(0);
    while (head.length < 2) {
      const next = await source.next();
      if (next.done) break;
      head = head.length === 0 && next.value.length >= 2 ? next.value : Buffer.concat([head, next.value]);
    }
    const container = containerOf(head);
    yield* container ? decoded(resumed(head), container) : resumed(head);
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
