import { ArchiveError } from "../../files/archives.ts";
import { fileChunks, unpacked } from "../../files/bytes.ts";
import type { Capture } from "../../model/capture.ts";
import { InspectError } from "../../support/errors.ts";
import { kindOf } from "../file-kind.ts";
import { readAppServer } from "./app-server.ts";
import { readHar } from "./har.ts";
import { readSse } from "./sse.ts";
import { readStored } from "./stored.ts";

const HEAD_BYTES = 256 * 1024;

/** A HAR file or a saved stream is read as one text. */
const MAX_TEXT_BYTES = 256 * 1024 * 1024;

/** Looks at the start of some bytes and still gives all of them, since a pipe can be read only once. */
async function peek(source: AsyncGenerator<Buffer>): Promise<{ head: string; chunks: AsyncGenerator<Buffer> }> {
  let head = Buffer.alloc(0);
  let fault: ArchiveError | null = null;
  try {
    while (head.length < HEAD_BYTES) {
      const next = await source.next();
      if (next.done) break;
      head = Buffer.concat([head, next.value]);
    }
  } catch (error) {
    if (!(error instanceof ArchiveError)) throw error;
    fault = error;
  }
  async function* chunks(): AsyncGenerator<Buffer> {
    yield head;
    if (fault) throw fault;
    yield* source;
  }
  return { head: new TextDecoder().decode(head.subarray(0, HEAD_BYTES)), chunks: chunks() };
}

async function wholeText(file: string, chunks: AsyncIterable<Buffer>): Promise<string> {
  const pieces: Buffer[] = [];
  let length = 0;
  try {
    for await (const chunk of chunks) {
      length += chunk.length;
      if (length > MAX_TEXT_BYTES)
        throw new InspectError(`${file} is larger than the limit of 256 MiB for a HAR file or a saved stream`);
      pieces.push(Buffer.from(chunk));
    }
  } catch (error) {
    if (!(error instanceof ArchiveError)) throw error;
    throw new InspectError(`cannot read ${file}: the archive is cut short or corrupt`);
  }
  return new TextDecoder().decode(Buffer.concat(pieces));
}

/** Tells the kind of capture from its content. */
export async function readCapture(file: string): Promise<Capture> {
  const source = unpacked(fileChunks(file));
  try {
    const { head, chunks } = await peek(source);
    switch (kindOf(head)) {
      case "app-server":
        return await readAppServer(file, chunks);
      case "watch":
        return await readStored(file, chunks);
      case "har":
        return readHar(file, await wholeText(file, chunks));
      case "sse":
        return readSse(file, await wholeText(file, chunks));
      case "exec":
        throw new InspectError(`${file} is the output of \`codex exec --json\`, which never shows a notice`);
      default:
        throw new InspectError(
          `${file} is no capture: expected app-server JSON lines, a HAR file, saved SSE text or a trace bundle's folder`,
        );
    }
  } finally {
    await source.return(undefined);
  }
}
