import fs from "node:fs";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import { evidenceIn } from "../codex/file-kind.ts";
import { ROLLOUT_FOLDERS } from "../codex/home.ts";
import { onceFree, type Pieces, replaceFile, statOf } from "../files/disk.ts";
import { codexHome } from "../session/find.ts";
import { fileError, InspectError } from "../support/errors.ts";
import type { Io } from "./io.ts";

/** Where a write to this path would land. The file need not exist yet, not even at the end of a link. */
function realPath(file: string): string {
  if (fs.statSync(file, { throwIfNoEntry: false })) return fs.realpathSync.native(file);
  const folder = realPath(path.dirname(file));
  const place = path.join(folder, path.basename(file));
  const isLink = fs.lstatSync(place, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? realPath(path.resolve(folder, fs.readlinkSync(place))) : place;
}

export function refuseInsideHome(home: string, target: string): void {
  // People move old sessions to another disk and leave a link.
  const folders = [home, ...ROLLOUT_FOLDERS.map((name) => path.join(home, name))];
  try {
    const place = realPath(target) + path.sep;
    if (!folders.some((folder) => place.startsWith(realPath(folder) + path.sep))) return;
  } catch (error) {
    throw fileError("write", target, error);
  }
  throw new InspectError(`will not write ${target}: nothing is ever written inside the Codex home, ${home}`);
}

async function refuseEvidence(file: string): Promise<void> {
  const evidence = statOf(file)?.isFile() && (await onceFree(() => evidenceIn(realPath(file))));
  if (evidence) throw new InspectError(`will not write ${file}: it is ${evidence}. Choose another name`);
}

async function replace(file: string, pieces: Pieces, signal: AbortSignal): Promise<void> {
  const old = statOf(file);
  if (old) fs.accessSync(file, fs.constants.W_OK);
  await replaceFile(file, pieces, { mode: old?.mode, signal });
}

/** A pipe or a device, such as `/dev/stdout`, has no name that could be replaced. */
const isStream = (file: string): boolean =>
  /^\/dev\/(?:stdout|stderr|fd\/\d+)$/.test(file) || statOf(file)?.isFile() === false;

/** Writes a result to a file: whole or not at all, and never over a rollout, a capture or a bundle's file. */
export async function writeOutput(io: Io, file: string, pieces: Pieces): Promise<void> {
  if (statOf(file)?.isFile() ?? true) refuseInsideHome(codexHome(io.env), file);
  await refuseEvidence(file);
  const signal = io.interruption();
  try {
    if (isStream(file)) await pipeline(pieces, fs.createWriteStream(file, { flags: "a" }), { signal });
    else await replace(realPath(file), pieces, signal);
  } catch (error) {
    throw signal.aborted ? new InspectError(`interrupted; ${file} was not written`) : fileError("write", file, error);
  }
}
