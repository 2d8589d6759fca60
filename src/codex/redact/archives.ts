// A copy is packed as its original was, because other tools skip a compressed rollout and `explain` accounts for that.
import { Readable } from "node:stream";
import { constants, createGzip } from "node:zlib";

type Text = AsyncIterable<string>;

/** The magic number, no optional fields, and a window of 128 KiB. */
const FRAME_HEADER = Buffer.from("28b52ffd0038", "hex");
const BLOCK_BYTES = 128 * 1024;

function blockHeader(bytes: number, isLast: boolean): Buffer {
  const header = Buffer.alloc(3);
  header.writeUIntLE((bytes << 3) | Number(isLast), 0, 3);
  return header;
}

/** Node 20 cannot compress with zstd, so the text is stored in the frame as it is (RFC 8878, raw blocks). */
async function* zstd(text: Text, isCut: boolean): AsyncGenerator<Uint8Array> {
  yield FRAME_HEADER;
  for await (const piece of text) {
    const bytes = Buffer.from(piece);
    for (let at = 0; at < bytes.length; at += BLOCK_BYTES) {
      const block = bytes.subarray(at, at + BLOCK_BYTES);
      yield Buffer.concat([blockHeader(block.length, false), block]);
    }
  }
  if (!isCut) yield blockHeader(0, true);
}

const gzip = (text: Text, isCut: boolean): AsyncIterable<Uint8Array> =>
  Readable.from(text).compose(createGzip({ finishFlush: isCut ? constants.Z_SYNC_FLUSH : constants.Z_FINISH }));

/** The copy of an archive that was cut short holds all that could be read, and lacks its own end. */
export function packedLike(
  original: string,
  text: Text,
  isCut: boolean,
): { suffix: string; bytes: Text | AsyncIterable<Uint8Array> } {
  if (/\.zst$/i.test(original)) return { suffix: ".zst", bytes: zstd(text, isCut) };
  return isCut || /\.gz$/i.test(original) ? { suffix: ".gz", bytes: gzip(text, isCut) } : { suffix: "", bytes: text };
}
