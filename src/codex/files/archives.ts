// Decoders for the containers that a file can come in. Each holds only a bounded piece of its output at a time.
import type { Transform } from "node:stream";
import { errorMessage } from "../../support/errors.ts";

/** Everything before the fault has been delivered. */
export class ArchiveError extends Error {}

export const corrupt = (reason: string) => new ArchiveError(`the archive is cut short or corrupt (${reason})`);

/** A chunk that it gives is valid only until the next one is asked for. */
export type Unpack = (chunks: AsyncIterable<Buffer>) => AsyncGenerator<Buffer>;

export const OUTPUT_BYTES = 256 * 1024;

/** Runs one of Node's decoders. Iterating over the stream itself would lose the output that stands before a fault. */
export async function* through(stream: Transform, chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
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
