import fs from "node:fs";
import path from "node:path";
import type { Session } from "../model/session.ts";
import { codexHome } from "../session/folders.ts";
import { fileError, InspectError } from "../support/errors.ts";
import type { Io } from "./io.ts";

function realPath(file: string): string {
  const absolute = path.resolve(file);
  if (fs.existsSync(absolute)) return fs.realpathSync(absolute);
  return path.join(realPath(path.dirname(absolute)), path.basename(absolute));
}

export function refuseInsideHome(io: Io, target: string): void {
  const home = codexHome(io.env);
  if (`${realPath(target)}${path.sep}`.startsWith(`${realPath(home)}${path.sep}`)) {
    throw new InspectError(`will not write ${target}: nothing is ever written inside the Codex home, ${home}`);
  }
}

/** Writes a result to a file, but never over what was read. */
export function writeResult(io: Io, file: string, session: Session, pieces: Iterable<string | Uint8Array>): void {
  refuseInsideHome(io, file);
  const inputs = [
    ...session.threads.flatMap((thread) => thread.files),
    ...session.captures.map((capture) => capture.file),
  ];
  if (inputs.map(realPath).includes(realPath(file)))
    throw new InspectError(`will not write ${file}: it is one of the files that were read`);
  let descriptor: number | undefined;
  try {
    descriptor = fs.openSync(file, "w");
    for (const piece of pieces) fs.writeFileSync(descriptor, piece);
  } catch (error) {
    throw fileError("write", file, error);
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}
