// Asking the file system about a file, and writing one safely.
import fs from "node:fs";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { errorCode } from "../support/errors.ts";

export function statOf(file: string, stat = fs.statSync): fs.Stats | undefined {
  try {
    return stat(file, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Makes a folder and those above it. Node's own `recursive` never returns where a folder cannot be made, as in /proc. */
export function makeFolder(folder: string, mode?: number): void {
  if (statOf(folder)?.isDirectory()) return;
  if (path.dirname(folder) !== folder) makeFolder(path.dirname(folder), mode);
  try {
    fs.mkdirSync(folder, { mode });
  } catch (error) {
    if (!statOf(folder)?.isDirectory()) throw error;
  }
}

const HELD_CODES = ["EPERM", "EACCES", "EBUSY"];
const HELD_PAUSE_MS = 100;
const HELD_TRIES = 50;

/** On Windows a virus scanner, an indexer or a browser can hold a file for a moment, and nobody else may then touch it. */
export async function onceFree<T>(action: () => T | Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await action();
    } catch (error) {
      const mayPass = process.platform === "win32" && HELD_CODES.includes(errorCode(error) ?? "");
      if (!mayPass || tries === HELD_TRIES) throw error;
      await setTimeout(HELD_PAUSE_MS);
    }
  }
}

export type Pieces = Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>;

export const PARTIAL_FILE = /^\.inspect-[\w-]+\.partial$/;

/** A full disk, a kill or a second writer never leaves half a file, because the new one takes its name only when it is whole. */
export async function replaceFile(
  file: string,
  pieces: Pieces,
  { mode, signal }: { mode?: number; signal?: AbortSignal } = {},
): Promise<void> {
  const { pipeline } = await import("node:stream/promises");
  const partial = path.join(path.dirname(file), `.inspect-${crypto.randomUUID()}.partial`);
  const fd = fs.openSync(partial, "wx", mode);
  try {
    await pipeline(pieces, fs.createWriteStream("", { fd, flush: true }), { signal });
    await onceFree(() => fs.renameSync(partial, file));
  } finally {
    fs.rmSync(partial, { force: true });
  }
}
