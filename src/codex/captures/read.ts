import type { Capture } from "../../model/capture.ts";
import { InspectError } from "../../support/errors.ts";
import { readUnpacked } from "../files/bytes.ts";
import { kindOf } from "../files/file-kind.ts";
import { statOf } from "../files/home.ts";
import { readAppServer } from "./app-server.ts";
import { readHar } from "./har.ts";
import { readSse } from "./sse.ts";
import { readStored } from "./stored.ts";

const HEAD_BYTES = 256 * 1024;

/** A HAR file or a saved stream is read as one text. */
const MAX_TEXT_BYTES = 256 * 1024 * 1024;

async function wholeText(file: string): Promise<string> {
  const tooLarge = new InspectError(`${file} is larger than the limit of 256 MiB for a HAR file or a saved stream`);
  if ((statOf(file)?.size ?? 0) > MAX_TEXT_BYTES) throw tooLarge;
  const { bytes, cut } = await readUnpacked(file, MAX_TEXT_BYTES);
  if (bytes.length > MAX_TEXT_BYTES) throw tooLarge;
  if (cut) throw new InspectError(`cannot read ${file}: the archive is cut short or corrupt`);
  return new TextDecoder().decode(bytes);
}

/** Tells the kind of capture from its content. */
export async function readCapture(file: string): Promise<Capture> {
  const { bytes } = await readUnpacked(file, HEAD_BYTES);
  switch (kindOf(new TextDecoder().decode(bytes))) {
    case "app-server":
      return readAppServer(file);
    case "watch":
      return readStored(file);
    case "har":
      return readHar(file, await wholeText(file));
    case "sse":
      return readSse(file, await wholeText(file));
    case "exec":
      throw new InspectError(`${file} is the output of \`codex exec --json\`, which never shows a notice`);
    default:
      throw new InspectError(
        `${file} is no capture: expected app-server JSON lines, a HAR file, saved SSE text or a trace bundle's folder`,
      );
  }
}
