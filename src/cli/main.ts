import { errorCode } from "../support/errors.ts";
import { Exit } from "./io.ts";
import { run } from "./run.ts";

const controller = new AbortController();
const SIGNALS = ["SIGINT", "SIGTERM"];

/** Without a listener, the system itself ends the process at the next signal, whatever the process is waiting for. */
function stop(): void {
  for (const signal of SIGNALS) process.off(signal, stop);
  controller.abort();
}

/** From the first call on, Ctrl-C asks the command to stop. A second Ctrl-C ends the process without waiting. */
function interruption(): AbortSignal {
  if (!controller.signal.aborted) for (const signal of SIGNALS) process.off(signal, stop).on(signal, stop);
  return controller.signal;
}

// A reader that has seen enough, such as `head`, closes the pipe.
process.stdout.on("error", (error) => {
  if (errorCode(error) === "EPIPE") process.exit(Exit.done);
  process.stderr.write(`error: cannot write the output: ${error.message}\n`);
  process.exit(Exit.failed);
});
process.stderr.on("error", () => {});

const { stdout, stderr, env } = process;
void run(process.argv.slice(2), { stdin: () => process.stdin, stdout, stderr, env, interruption }).then((status) => {
  process.exitCode = status;
  // The OTLP exporter can hold a retry timer that cannot be cancelled, and Ctrl-C must not wait for it.
  if (controller.signal.aborted) stdout.write("", () => stderr.write("", () => process.exit()));
});
