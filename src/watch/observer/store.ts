import fs from "node:fs/promises";
import path from "node:path";
import { lock } from "proper-lockfile";
import { FORMAT, identityOf, type StoredRecord, VERSION } from "../../codex/captures/stored.ts";
import { storedPath } from "../../codex/captures/stored-path.ts";
import { parseObject } from "../../codex/json.ts";
import { errorMessage } from "../../support/errors.ts";

/** A lock that a killed watcher left is taken over after the shortest time that the library allows. */
const LOCKING = {
  realpath: false,
  stale: 2000,
  retries: { retries: 100, factor: 1.2, minTimeout: 10, maxTimeout: 100 },
  onCompromised() {},
};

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
    await fs.mkdir(path.dirname(file), { recursive: true, mode: 0o700 });
    const release = await lock(file, LOCKING);
    try {
      await fs.appendFile(file, "", { mode: 0o600 });
      const stored = await fs.readFile(file, "utf8");
      const identity = identityOf(record);
      if (stored.split("\n").some((line) => identityOf(parseObject(line) ?? {}) === identity)) return;
      const header = stored === "" ? `${JSON.stringify({ format: FORMAT, version: VERSION, threadId })}\n` : "";
      // A watcher that was killed in mid-write has left a line open.
      const lead = stored === "" || stored.endsWith("\n") ? header : "\n";
      await fs.appendFile(file, `${lead}${JSON.stringify(record)}\n`);
    } finally {
      await release();
    }
  }
}
