// The two ends of an export: a receiver, or a file.
import { sum } from "../../model/usage.ts";
import { InspectError } from "../../support/errors.ts";
import type { SpanResource } from "../../trace/delivery/environment.ts";
import type { Outbox } from "../../trace/delivery/outbox.ts";
import { SdkSpans } from "../../trace/delivery/sdk.ts";
import { batchesOf } from "../../trace/delivery/sender.ts";
import type { SpanTally } from "../../trace/delivery/tally.ts";
import { Rounds, spansOf, type TurnPlan } from "../../trace/plan.ts";
import { interrupted, undelivered } from "../../views/export/summary.ts";
import { escapeControls } from "../../views/kit/json.ts";
import { writeOutput } from "../files.ts";
import { type Io, say, write } from "../io.ts";
import type { ProgressBar } from "../progress.ts";

/** The turns of each session in turn. */
type Plans = AsyncIterable<Iterable<TurnPlan>>;

/** By then several tries have failed. */
const SILENCE_MS = 2000;

const spansIn = (round: readonly TurnPlan[]): number => sum(round, ({ entries }) => entries.length);

/** Throws, with the count and the cause, unless the receiver kept every span. */
export async function sendPlans(
  io: Io,
  outbox: Outbox,
  address: string,
  progress: ProgressBar | undefined,
  plans: Plans,
  tally: SpanTally,
): Promise<void> {
  const rounds = new Rounds();
  const trouble: { failure?: string; rejection?: string } = {};
  let untried = 0;
  let hasLater = false;

  async function send(round: readonly TurnPlan[] | null): Promise<void> {
    if (!round) return;
    if (trouble.failure) {
      untried += spansIn(round);
      return;
    }
    const remark = () => outbox.counts.acknowledged === 0 && say(io, `No answer yet from ${address}; still trying.`);
    const waiting = setTimeout(remark, SILENCE_MS);
    // Until there is something to send, Ctrl-C has nothing to report, and ends the process as usual.
    const { tried, failure, rejection } = await outbox
      .send(round, io.interruption())
      .finally(() => clearTimeout(waiting));
    for (const plan of tried) tally.add(plan);
    progress?.advance(spansIn(round));
    if (failure?.is === "interrupted") throw new InspectError(interrupted(outbox));
    if (failure) trouble.failure = failure.cause;
    if (rejection) trouble.rejection ??= rejection;
  }

  try {
    for await (const session of plans) {
      // After a failure the rest of that session is counted. Counting a whole home would take as long as sending it.
      hasLater = trouble.failure !== undefined;
      if (hasLater) break;
      if (tally.spans > 0 && io.interruption().aborted) throw new InspectError(interrupted(outbox));
      for (const plan of session) await send(rounds.add(outbox.dueOf(plan)));
    }
    await send(rounds.end());
  } finally {
    progress?.hide();
    outbox.close();
  }
  const cause = trouble.failure ?? trouble.rejection;
  if (cause) throw new InspectError(undelivered(outbox.counts.acknowledged, tally.spans + untried, cause, hasLater));
}

/** One OTLP request in JSON on each line. */
export async function writePlans(
  io: Io,
  out: string,
  resource: SpanResource,
  plans: Plans,
  tally: SpanTally,
): Promise<void> {
  const sdk = new SdkSpans(resource);
  function* linesOf(round: readonly TurnPlan[] | null): Generator<string> {
    for (const plan of round ?? []) tally.add(plan);
    for (const batch of batchesOf(round?.flatMap(spansOf) ?? [])) yield `${escapeControls(sdk.toJson(batch))}\n`;
  }
  async function* lines(): AsyncGenerator<string> {
    const rounds = new Rounds();
    for await (const session of plans) for (const plan of session) yield* linesOf(rounds.add(plan));
    yield* linesOf(rounds.end());
  }
  if (out !== "-") return writeOutput(io, out, lines());
  for await (const line of lines()) await write(io.stdout, line);
}
