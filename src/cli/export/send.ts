import { availableParallelism } from "node:os";
import { InspectError } from "../../support/errors.ts";
import type { Tally } from "../../trace/delivery/batches.ts";
import { printable } from "../../trace/delivery/destination.ts";
import type { SpanGroup } from "../../trace/plan.ts";
import { interrupted, undelivered } from "../../views/export/summary.ts";
import type { Receiver } from "../delivery-setup.ts";
import { type Io, say } from "../io.ts";
import type { ProgressBar } from "../progress.ts";

/** By then the first retry has failed too. */
const SILENCE_MS = 2000;

/**
 * A second thread pays only while the first has further sessions to read, and it takes a moment to start. So it is
 * started when another session follows this many spans.
 */
const SPANS_BEFORE_A_THREAD = 3000;

/** Sends the plans, one for each session. Throws, with the count and the cause, unless every span was acknowledged. */
export async function send(
  io: Io,
  { destination, sender }: Receiver,
  tally: Tally,
  plans: AsyncIterator<Iterable<SpanGroup>>,
  progress: ProgressBar | undefined,
): Promise<void> {
  // Until there is something to send, Ctrl-C has nothing to report, and ends the process as usual.
  let next = await plans.next();
  const signal = io.interruption();
  let hasFailed = false;
  async function* untilFailure(): AsyncGenerator<Iterable<SpanGroup>> {
    for (; !next.done && !hasFailed; next = await plans.next()) {
      if (tally.spans >= SPANS_BEFORE_A_THREAD && availableParallelism() > 1) sender.startThread();
      yield next.value;
    }
  }

  const batches = tally.batches(untilFailure());
  const stillTrying = `No answer yet from ${printable(destination.url)}; still trying.`;
  const waiting = setTimeout(() => say(io, stillTrying), SILENCE_MS);
  try {
    const { acknowledged, failure } = await sender.deliver(batches, signal, (spans) => {
      clearTimeout(waiting);
      progress?.advance(spans);
    });
    if (!failure) return;
    if (failure.is === "interrupted") throw new InspectError(interrupted(acknowledged));
    // The rest of the current session is counted too. Counting a whole home would take as long as sending it.
    hasFailed = true;
    for await (const _ of batches);
    throw new InspectError(undelivered(acknowledged, tally.spans, failure.cause, !next.done));
  } finally {
    clearTimeout(waiting);
    progress?.hide();
    sender.close();
    await plans.return?.();
  }
}
