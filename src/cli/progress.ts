import { createRequire } from "node:module";
import type { SingleBar } from "cli-progress";
import type { Progress } from "../session/read/thread.ts";
import type { Io } from "./io.ts";

/** Anything quicker is over before a bar could be read. */
const QUIET_MS = 400;

/** A bar that was hidden, so that something could be printed, comes back no sooner than this. */
const REDRAW_MS = 100;

export interface ProgressBar extends Progress {
  /** Clears the bar from the screen until there is more progress. */
  hide(): void;
}

/** A bar on standard error, if that is a terminal. It appears once the job has taken a while. */
export function progressOf({ stderr }: Io, verb: string): ProgressBar | undefined {
  if (!stderr.isTTY) return undefined;
  let showsAt = Date.now() + QUIET_MS;
  let bar: SingleBar | undefined;
  let expected = 0;
  let done = 0;

  // Reading does not yield to the event loop, so the library is loaded, and the bar drawn, synchronously.
  function start(): SingleBar {
    const library: typeof import("cli-progress") = createRequire(import.meta.url)("cli-progress");
    const format = `${verb} {bar} {percentage}%`;
    const started = new library.SingleBar(
      { stream: stderr, format, clearOnComplete: true, linewrap: true },
      library.Presets.shades_classic,
    );
    started.start(expected, done);
    showsAt = Date.now() + REDRAW_MS;
    return started;
  }

  return {
    expect(amount) {
      expected += amount;
      bar?.setTotal(expected);
    },
    advance(amount) {
      done += amount;
      if (Date.now() >= showsAt) bar ??= start();
      bar?.update(done);
    },
    hide() {
      bar?.stop();
      bar = undefined;
    },
  };
}

/** Runs a job with a bar, and clears it at the end. */
export async function withProgress<T>(io: Io, verb: string, job: (progress?: Progress) => Promise<T>): Promise<T> {
  const progress = progressOf(io, verb);
  try {
    return await job(progress);
  } finally {
    progress?.hide();
  }
}
