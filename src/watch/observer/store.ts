import fs from "node:fs/promises";
import path from "node:path";
import { lock } from "proper-lockfile";
import { FORMAT, FORMAT_VERSION, identityOf, type StoredRecord } from "../../codex/captures/stored.ts";
import { storedPath } from "../../codex/captures/stored-path.ts";
import { parseObject } from "../../codex/json.ts";
import { makeFolder } from "../../files/disk.ts";
import { errorMessage } from "../../support/errors.ts";

/** A lock that a killed watcher left is taken over after the shortest time that the library allows. */
const LOCKING = {
  realpath: false,
  stale: 2000,
  retries: { retries: 100, factor: 1.2, minTimeout: 10, maxTimeout: 100 },
  onCompromised() {},
};

/** Two watchers hear a notice at the same time, so only the end of the file can hold the other's record of it. */
const RECENT_BYTES = 64 * 1024;

/** Appends to the capture files. Records are written in the order in which they came, and never twice. */
export class CaptureStore {
  private queue: Promise<void> = Promise.resolve();

  constructor(
    private readonly folder: string,
    private readonly onError: (message: string) => void,
  ) {}

  append(threadId: string, record: StoredRecord): void {
    this.queue = this.queue
      .then(() => this.write(threadId, record))
      .catch((error) => this.onError(errorMessage(error)));
  }

  flush(): Promise<void> {
    return this.queue;
  }

  private async write(threadId: string, record: StoredRecord): Promise<void> {
    const file = storedPath(this.folder, threadId);
    makeFolder(path.dirname(file), 0o700);
    const release = await lock(file, LOCKING);
    try {
      await appendOnce(file, threadId, record);
    } finally {
      await release();
    }
  }
}

async function appendOnce(file: string, threadId: string, record: StoredRecord): Promise<void> {
  const handle = await fs.open(file, "a+", 0o600);
  try {
    const { size } = await handle.stat();
    const end = Buffer.alloc(Math.min(size, RECENT_BYTES));
    await handle.read(end, 0, end.length, size - end.length);
    const lines = end.toString().split("\n");
    const identity = identityOf(record);
    if (lines.some((line) => identityOf(parseObject(line) ?? {}) === identity)) return;
    const header = size === 0 ? `${JSON.stringify({ format: FORMAT, version: FORMAT_VERSION, threadId })}\n` : "";
    // A watcher that was killed in mid-write has left a line open.
    const lead = lines.at(-1) === "" ? header : "\n";
    await handle.appendFile(`${lead}${JSON.stringify(record)}\n`);
  } finally {
    await handle.close();
  }
}
