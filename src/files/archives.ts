// Decoders for the containers that a file can come in. Each holds only a bounded piece of its output at a time.

import { createRequire } from "node:module";
import type { Transform } from "node:stream";
import { errorMessage } from "../support/errors.ts";
import { WasmInstances, type WasmMemory } from "./wasm.ts";

/** Everything before the fault has been delivered. */
export class ArchiveError extends Error {}

const corrupt = (reason: string) => new ArchiveError(`the archive is cut short or corrupt (${reason})`);

/** A chunk that it gives is valid only until the next one is asked for. */
export type Unpack = (chunks: AsyncIterable<Buffer>) => AsyncGenerator<Buffer>;

const OUTPUT_BYTES = 256 * 1024;

/** Runs one of Node's decoders. Iterating over the stream itself would lose the output that stands before a fault. */
async function* through(stream: Transform, chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let wake = () => {};
  let ended = false;
  const output: Buffer[] = [];
  stream.on("error", () => wake());
  stream.on("data", (chunk) => {
    output.push(chunk);
    stream.pause();
    wake();
  });
  stream.on("end", () => {
    ended = true;
    wake();
  });

  async function* outputUntil(done: () => boolean): AsyncGenerator<Buffer> {
    for (;;) {
      while (output.length > 0) yield* output.splice(0);
      if (stream.errored) throw corrupt(errorMessage(stream.errored));
      if (ended || (done() && stream.readableLength === 0)) return;
      await new Promise<void>((resolve) => {
        wake = resolve;
        stream.resume();
      });
    }
  }

  try {
    for await (const chunk of chunks) {
      let taken = false;
      stream.write(chunk, () => {
        taken = true;
        wake();
      });
      yield* outputUntil(() => taken);
    }
    stream.end();
    yield* outputUntil(() => false);
  } finally {
    stream.destroy();
  }
}

export const gunzip: Unpack = async function* (chunks) {
  const { createGunzip } = await import("node:zlib");
  yield* through(createGunzip({ chunkSize: OUTPUT_BYTES }), chunks);
};

/** What `>` writes in Windows PowerShell. */
export const utf16 = (label: "utf-16le" | "utf-16be"): Unpack =>
  async function* (chunks) {
    const decoder = new TextDecoder(label);
    for await (const chunk of chunks) yield Buffer.from(decoder.decode(chunk, { stream: true }));
    yield Buffer.from(decoder.decode());
  };

/** The exports of libzstd. */
interface Libzstd {
  memory: WasmMemory;
  malloc(bytes: number): number;
  free(address: number): void;
  ZSTD_createDCtx(): number;
  ZSTD_freeDCtx(context: number): void;
  /** Gives 0 at the end of a frame, and a negative number for an error. */
  ZSTD_decompressStream(context: number, output: number, input: number): number;
}

const IMPORTS = { env: { emscripten_notify_memory_growth() {} } };
const libraries = new WasmInstances("#zstd.wasm", (zstd: Libzstd) => zstd, IMPORTS);

/** Where WebAssembly cannot run, the same code runs as JavaScript, so that a file never has two answers. */
const asJavaScript = (): Libzstd => createRequire(import.meta.url)("#zstd.js")(IMPORTS);

/** A block, with the header of the next. */
const INPUT_BYTES = 128 * 1024 + 3;

const WRONG_CHECKSUM = -22;
const WINDOW_TOO_LARGE = -16;
const WINDOW_LIMIT = "the archive's window is larger than the limit of 128 MiB; `zstd -d --long=31` unpacks it";

/** libzstd describes each of its two buffers by three 32-bit numbers: address, size, and how much of it is used. */
const DESCRIPTION_BYTES = 12;
const USED = 8;

/** zstd, in which Codex compresses older rollouts. */
export const unzstd: Unpack = async function* (chunks) {
  const zstd = libraries.take() ?? asJavaScript();
  const context = zstd.ZSTD_createDCtx();
  const input = zstd.malloc(2 * DESCRIPTION_BYTES + INPUT_BYTES + OUTPUT_BYTES);
  const output = input + DESCRIPTION_BYTES;
  const inputBytes = output + DESCRIPTION_BYTES;
  const outputBytes = inputBytes + INPUT_BYTES;
  // Any call can grow the memory, which voids every view of it.
  const heap = () => Buffer.from(zstd.memory.buffer);
  const describe = (buffer: number, address: number, size: number) =>
    new Uint32Array(zstd.memory.buffer, buffer, 3).set([address, size, 0]);
  /** How many bytes libzstd asks for next: 0 between frames. */
  let wanted = 0;

  function* decode(chunk: Buffer): Generator<Buffer> {
    for (let at = 0; at < chunk.length; ) {
      // A call that fails gives none of its output. With one block a call, all that stands before a fault is delivered.
      const end = at + Math.min(wanted || 1, INPUT_BYTES);
      describe(input, inputBytes, chunk.subarray(at, end).copy(heap(), inputBytes));
      describe(output, outputBytes, OUTPUT_BYTES);
      wanted = zstd.ZSTD_decompressStream(context, output, input);
      if (wanted === WINDOW_TOO_LARGE) throw new ArchiveError(WINDOW_LIMIT);
      if (wanted < 0) throw corrupt(wanted === WRONG_CHECKSUM ? "its checksum is wrong" : "invalid zstd data");
      const memory = heap();
      at += memory.readUInt32LE(input + USED);
      const length = memory.readUInt32LE(output + USED);
      if (length > 0) yield memory.subarray(outputBytes, outputBytes + length);
    }
  }

  try {
    for await (const chunk of chunks) yield* decode(chunk);
    if (wanted > 0) throw corrupt("unexpected end of file");
  } finally {
    zstd.free(input);
    zstd.ZSTD_freeDCtx(context);
    libraries.giveBack(zstd);
  }
};
