import { StoredCapture } from "../codex/captures/stored.ts";
import { storedPath } from "../codex/captures/stored-path.ts";
import { parseObject } from "../codex/json.ts";
import { fileChunks } from "../files/bytes.ts";
import { statOf } from "../files/disk.ts";
import type { Capture } from "../model/capture.ts";
import type { Turn } from "../model/turn.ts";
import { smallest } from "../support/collections.ts";
import { RecentThreads } from "../support/recent-threads.ts";

interface Reading {
  stored: StoredCapture;
  inode: number;
  bytes: number;
  lines: number;
}

/** What a capture says about these turns of its thread. */
export function captureOfTurns(capture: Capture, turns: readonly Turn[]): Capture {
  const ids = new Set(turns.map(({ id }) => id));
  const from = smallest(turns, ({ startedAt, requests }) =>
    Math.min(startedAt ?? 0, requests[0]?.startedAt ?? Infinity),
  );
  return {
    ...capture,
    notices: capture.notices.filter(({ turnId }) => ids.has(turnId)),
    periods: capture.periods.filter(({ to }) => to >= from),
  };
}

/** The stored captures, each read only where it has grown. A long thread's has a line or two for every turn. */
export class GrowingCaptures {
  private readonly readings = new RecentThreads<Reading>();

  constructor(private readonly stateFolder: string) {}

  of(threadId: string): Capture | null {
    const file = storedPath(this.stateFolder, threadId);
    const stats = statOf(file);
    if (!stats) return null;
    const known = this.readings.get(threadId);
    const goesOn = known?.inode === stats.ino && known.bytes <= stats.size;
    const reading = goesOn ? known : { stored: new StoredCapture(file), inode: stats.ino, bytes: 0, lines: 0 };
    this.readings.set(threadId, reading);

    const added = Buffer.concat(Array.from(fileChunks(file, { start: reading.bytes }), (chunk) => Buffer.from(chunk)));
    // Another watcher may be in the middle of the last line.
    const wholeLines = added.subarray(0, added.lastIndexOf("\n") + 1);
    for (const line of wholeLines.toString().split("\n").slice(0, -1))
      reading.stored.accept(parseObject(line) ?? {}, { file, line: ++reading.lines });
    reading.bytes += wholeLines.length;
    return reading.stored.capture;
  }
}
