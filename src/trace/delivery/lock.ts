// Lets one process at a time send to a receiver. The library that locks the captures listens for Ctrl-C itself, which on
// the main thread would end the process at the first, and it makes the next start wait after a kill.
import { hash, randomUUID } from "node:crypto";
import fs from "node:fs";
import { hostname } from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { makeFolder, statOf } from "../../files/disk.ts";
import { errorCode } from "../../support/errors.ts";

const HEARTBEAT_MS = 5000;

/** A claim that has not been touched for this long is that of a process that is suspended, or was killed elsewhere. */
const STALE_MS = 60_000;

const POLL_MS = 100;

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) !== "ESRCH";
  }
}

/**
 * Each process that wants the lock makes a file of its own in the folder, and has the lock if it then finds no other.
 * Gives the function that releases it, or null if the signal came first.
 */
export async function lockFolder(folder: string, stop: AbortSignal): Promise<(() => void) | null> {
  const host = hash("sha256", hostname()).slice(0, 8);
  const own = path.join(folder, `${host}.${process.pid}.${randomUUID()}`);
  const remove = (file: string) => fs.rmSync(file, { force: true });
  const isLive = (file: string) => {
    const [itsHost, pid] = path.basename(file).split(".");
    const isFresh = Date.now() - (statOf(file)?.mtimeMs ?? 0) < STALE_MS;
    return isFresh && (itsHost !== host || isRunning(Number(pid)));
  };
  makeFolder(folder, 0o700);
  while (!stop.aborted) {
    fs.writeFileSync(own, "", { mode: 0o600 });
    const others = fs
      .readdirSync(folder)
      .map((name) => path.join(folder, name))
      .filter((file) => file !== own);
    if (!others.some(isLive)) {
      others.forEach(remove);
      const heartbeat = setInterval(() => fs.utimes(own, new Date(), new Date(), () => {}), HEARTBEAT_MS).unref();
      return () => {
        clearInterval(heartbeat);
        remove(own);
      };
    }
    remove(own);
    await sleep(POLL_MS * Math.random());
  }
  return null;
}
