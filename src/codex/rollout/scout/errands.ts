// What the scout's own thread does. It loads no decoder and no ledger, so it starts soon and has little to compile.
import { errorMessage, InspectError } from "../../../support/errors.ts";
import { type Batch, ScanningSplitter } from "../fast/splitter.ts";
import { type FeedOptions, feedFile } from "../feed.ts";
import { type Channel, type Ending, Sender } from "./channel.ts";

/** What the thread is started with. */
export interface Orders {
  files: readonly string[];
  channel: Channel;
  /** In shared memory, with the two places below. */
  status: Int32Array;
}

/** The scout sets this to 1 once it can scan. From then on it sends an ending for every file. */
export const IS_READY = 0;

/** The main thread has no more use for the files before the one with this number. */
export const FIRST_WANTED = 1;

async function scan(splitter: ScanningSplitter, file: string, options: FeedOptions): Promise<Ending> {
  try {
    return { fault: options.isStopped() ? null : await feedFile(splitter, file, options) };
  } catch (error) {
    return { error: errorMessage(error), expected: error instanceof InspectError };
  } finally {
    splitter.close();
  }
}

export async function runErrands({ files, channel, status }: Orders): Promise<void> {
  const sender = new Sender(channel);
  const sink = { stopped: false, take: (batch: Batch) => sender.sendBatch(batch) };
  const onBytes = (bytes: number) => sender.countRead(bytes);
  for (const [number, file] of files.entries()) {
    // Every file gets the same scanner, so only the first can find none.
    const splitter = ScanningSplitter.create(file, sink);
    if (!splitter) return;
    if (Atomics.exchange(status, IS_READY, 1) === 0) Atomics.notify(status, IS_READY);
    const isStopped = () => number < Atomics.load(status, FIRST_WANTED);
    sender.sendEnding(await scan(splitter, file, { isStopped, onBytes }));
  }
}
