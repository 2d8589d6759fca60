// A cache file is a checksum, a key, and a value in V8's own serialisation. Whatever is wrong with one, it counts as absent.
import fs from "node:fs";
import path from "node:path";
import { deserialize, serialize } from "node:v8";
import { crc32 } from "node:zlib";
import { statOf } from "../../codex/files/home.ts";

const CHECKSUM_BYTES = 4;
const OWN_FILE = /^[0-9a-f]{8}\.cache(?:\.[\w-]+\.partial)?$/;

/** A cache that has not changed for this long is of folders that are gone, or is cheap to make again. */
const UNUSED_MS = 30 * 86_400_000;

/** A partial file this old was left by a run that was killed. */
const ABANDONED_MS = 10 * 60_000;

export const cacheFile = (folder: string, name: string): string =>
  path.join(folder, `${crc32(name).toString(16).padStart(8, "0")}.cache`);

/** The value that was written with this same key, or undefined. */
export function readCacheFile(file: string, key: string): unknown {
  try {
    if (!statOf(file)?.isFile()) return undefined;
    const bytes = fs.readFileSync(file);
    const head = Buffer.from(`${key}\n`);
    const body = bytes.subarray(CHECKSUM_BYTES);
    const isSound = head.equals(body.subarray(0, head.length)) && bytes.readUInt32LE() === crc32(body);
    return isSound ? deserialize(body.subarray(head.length)) : undefined;
  } catch {
    return undefined;
  }
}

function removeOldFiles(folder: string): void {
  for (const name of fs.readdirSync(folder).filter((one) => OWN_FILE.test(one))) {
    const age = Date.now() - (statOf(path.join(folder, name))?.mtimeMs ?? Date.now());
    if (age > (name.endsWith(".partial") ? ABANDONED_MS : UNUSED_MS))
      fs.rmSync(path.join(folder, name), { force: true });
  }
}

/** The file takes its name only when it is whole, so a kill or a second run never leaves half of one. */
export function writeCacheFile(file: string, key: string, value: unknown): void {
  const partial = `${file}.${process.pid}-${Math.random().toString(36).slice(2)}.partial`;
  const [head, body] = [Buffer.from(`${key}\n`), serialize(value)];
  const checksum = Buffer.alloc(CHECKSUM_BYTES);
  checksum.writeUInt32LE(crc32(body, crc32(head)));
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    removeOldFiles(path.dirname(file));
    fs.writeFileSync(partial, Buffer.concat([checksum, head]), { flag: "wx", mode: 0o600 });
    fs.appendFileSync(partial, body);
    fs.renameSync(partial, file);
  } catch {
    // On a full or read-only disk, the next run reads the rollouts again.
    fs.rm(partial, { force: true }, () => {});
  }
}
