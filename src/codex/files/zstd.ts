// zstd, in which Codex compresses older rollouts. Three decoders give the same bytes, and the fastest at hand is used.
import type { Transform } from "node:stream";
import { errorMessage } from "../../support/errors.ts";
import { ArchiveError, corrupt, OUTPUT_BYTES, through, type Unpack } from "./archives.ts";
import { WasmInstances, type WasmMemory } from "./wasm.ts";

/** What `node:zlib` has from Node 22.15 on. */
interface NodeZstd {
  createZstdDecompress(options: { chunkSize: number }): Transform;
  zstdCompressSync(text: string): Buffer;
  zstdDecompressSync(bytes: Buffer): Buffer;
}

/** Node 22 ends without an error at a cut, and stops after the first frame. Either would lose usage in silence. */
function isSound({ zstdCompressSync, zstdDecompressSync }: NodeZstd): boolean {
  const frame = zstdCompressSync("a");
  if (zstdDecompressSync(Buffer.concat([frame, frame])).length !== 2) return false;
  try {
    zstdDecompressSync(frame.subarray(0, -1));
    return false;
  } catch {
    return true;
  }
}

let nodeZstd: NodeZstd | null | undefined;

function soundNodeZstd(): NodeZstd | null {
  if (nodeZstd !== undefined) return nodeZstd;
  const zlib = process.getBuiltinModule("node:zlib");
  const found = "createZstdDecompress" in zlib ? (zlib as unknown as NodeZstd) : null;
  nodeZstd = found && isSound(found) ? found : null;
  return nodeZstd;
}

/** The exports of libzstd, built as WebAssembly. */
interface Libzstd {
  memory: WasmMemory;
  malloc(bytes: number): number;
  free(address: number): void;
  ZSTD_createDCtx(): number;
  ZSTD_freeDCtx(context: number): void;
  /** Gives 0 at the end of a frame, and a negative number for an error. */
  ZSTD_decompressStream(context: number, output: number, input: number): number;
}

const libraries = new WasmInstances("#zstd.wasm", (zstd: Libzstd) => zstd, {
  env: { emscripten_notify_memory_growth() {} },
});

const INPUT_BYTES = 64 * 1024;

/** Every file is first opened for its header alone. With little room, libzstd stops after one block. */
const FIRST_OUTPUT_BYTES = 32 * 1024;

const WINDOW_TOO_LARGE = -16;
const WINDOW_LIMIT = "the archive's window is larger than the limit of 128 MiB; `zstd -d --long=31` unpacks it";

/** libzstd describes each of its two buffers by three 32-bit numbers: address, size, and how much of it is used. */
const DESCRIPTION_BYTES = 12;
const USED = 8;

async function* withLibzstd(zstd: Libzstd, chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const context = zstd.ZSTD_createDCtx();
  const input = zstd.malloc(2 * DESCRIPTION_BYTES + INPUT_BYTES + OUTPUT_BYTES);
  const output = input + DESCRIPTION_BYTES;
  const inputBytes = output + DESCRIPTION_BYTES;
  const outputBytes = inputBytes + INPUT_BYTES;
  // Any call can grow the memory, which voids every view of it.
  const heap = () => Buffer.from(zstd.memory.buffer);
  const describe = (buffer: number, address: number, size: number) =>
    new Uint32Array(zstd.memory.buffer, buffer, 3).set([address, size, 0]);
  let inFrame = false;
  let room = FIRST_OUTPUT_BYTES;

  function* decode(piece: Buffer): Generator<Buffer> {
    describe(input, inputBytes, piece.copy(heap(), inputBytes));
    for (let more = true; more; ) {
      describe(output, outputBytes, room);
      const result = zstd.ZSTD_decompressStream(context, output, input);
      if (result === WINDOW_TOO_LARGE) throw new ArchiveError(WINDOW_LIMIT);
      if (result < 0) throw corrupt("invalid zstd data");
      const memory = heap();
      const length = memory.readUInt32LE(output + USED);
      inFrame = result !== 0;
      more = memory.readUInt32LE(input + USED) < piece.length || (inFrame && length === room);
      if (length > 0) room = OUTPUT_BYTES;
      if (length > 0) yield memory.subarray(outputBytes, outputBytes + length);
    }
  }

  try {
    for await (const chunk of chunks) {
      for (let at = 0; at < chunk.length; at += INPUT_BYTES) yield* decode(chunk.subarray(at, at + INPUT_BYTES));
    }
    if (inFrame) throw corrupt("unexpected end of file");
  } finally {
    zstd.free(input);
    zstd.ZSTD_freeDCtx(context);
    libraries.giveBack(zstd);
  }
}

/** Four bytes can stand for a block of 128 KiB, so this bounds the output of one step to 16 MiB. */
const SCRIPT_STEP_BYTES = 512;

/** In plain JavaScript, and four times slower, for where WebAssembly cannot run. */
export const withScript: Unpack = async function* (chunks) {
  const { Decompress } = await import("fzstd");
  const output: Buffer[] = [];
  const stream = new Decompress((data) => output.push(Buffer.from(data)));
  function* step(piece: Buffer | null): Generator<Buffer> {
    try {
      // fzstd holds on to its input, and notices a cut only on the final push.
      stream.push(new Uint8Array(piece ?? []), piece === null);
    } catch (error) {
      yield* output;
      throw corrupt(errorMessage(error));
    }
    yield* output.splice(0);
  }
  for await (const chunk of chunks) {
    for (let at = 0; at < chunk.length; at += SCRIPT_STEP_BYTES)
      yield* step(chunk.subarray(at, at + SCRIPT_STEP_BYTES));
  }
  yield* step(null);
};

export const unzstd: Unpack = (chunks) => {
  const node = soundNodeZstd();
  if (node) return through(node.createZstdDecompress({ chunkSize: OUTPUT_BYTES }), chunks);
  const library = libraries.take();
  return library ? withLibzstd(library, chunks) : withScript(chunks);
};
