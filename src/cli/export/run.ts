import { Detail } from "../../model/events.ts";
import type { Session } from "../../model/session.ts";
import { findingsOf, requestsOf } from "../../model/totals.ts";
import { sum } from "../../model/usage.ts";
import { keepHeapSmall } from "../../session/tuning.ts";
import { InspectError } from "../../support/errors.ts";
import { Tally } from "../../trace/batches.ts";
import {
  type Destination,
  isLocal,
  parseTraceparent,
  printable,
  resolveDestination,
  resolveResource,
  WITHHELD_HEADERS,
} from "../../trace/config.ts";
import { deliver } from "../../trace/deliver.ts";
import { type PlanOptions, planSpans } from "../../trace/plan.ts";
import { SpanRecorder } from "../../trace/sdk.ts";
import type { PlannedSpan } from "../../trace/span.ts";
import { type ExportSummary, exportNotes, spansInTraces, traceLinks, undelivered } from "../../views/export/summary.ts";
import { writeOutput } from "../files.ts";
import { Exit, type Io, print, say, screenOf, UsageError, write } from "../io.ts";
import type { DeliveryFlags, SessionFlags } from "../options.ts";
import { withProgress } from "../progress.ts";
import { warnOf } from "../render.ts";
import { openSession } from "../session.ts";

interface Flags extends SessionFlags, DeliveryFlags {
  out?: string;
  tracePer: PlanOptions["tracePer"];
  shiftTo?: string;
  traceparent?: string;
  uiUrl?: string;
}

const JAEGER_UI = "http://localhost:16686";

/** By then the first retry has failed too. */
const SILENCE_MS = 2000;

function planOptions(flags: Flags, io: Io): PlanOptions {
  const parent = flags.traceparent === undefined ? null : parseTraceparent(flags.traceparent);
  if (flags.traceparent !== undefined && !parent)
    throw new UsageError("--traceparent takes a W3C trace context: 00-<32 hex digits>-<16 hex digits>-01");
  const { shiftTo: time } = flags;
  const shiftTo =
    time === undefined
      ? null
      : time === "now"
        ? Date.now()
        : /^\d{4}-\d\d-\d\d/.test(time)
          ? Date.parse(time)
          : Number.NaN;
  if (shiftTo !== null && !(shiftTo > 0))
    throw new UsageError("--shift-to takes now, or an ISO time such as 2026-12-25T18:00:00Z");
  return {
    tracePer: flags.tracePer,
    content: flags.content ?? false,
    shiftTo,
    parent,
    resource: resolveResource(flags.serviceName, io.env),
  };
}

function copyBecause(flags: Flags, session: Session): string[] {
  const reasons = {
    "--trace-per session": flags.tracePer === "session" && !flags.traceparent,
    "--content": flags.content,
    "--with": flags.with?.length,
    "--shift-to": flags.shiftTo,
    "what `inspect watch` captured": session.captures.some(({ kind }) => kind === "watch"),
  };
  return Object.entries(reasons).flatMap(([reason, applies]) => (applies ? [reason] : []));
}

/** Near enough for a progress bar. */
const spansIn = ({ threads }: Session): number =>
  sum(threads, ({ turns }) => turns.length + sum(requestsOf(turns), (request) => 1 + request.toolCalls.length));

async function send(
  io: Io,
  session: Session,
  batches: Generator<PlannedSpan[]>,
  destination: Destination,
  options: PlanOptions,
) {
  if (destination.withheldHeaders) say(io, WITHHELD_HEADERS);
  const waiting = setTimeout(
    () => say(io, `No answer yet from ${printable(destination.url)}; still trying.`),
    SILENCE_MS,
  );
  return withProgress(io, "Sending", (progress) => {
    progress?.expect(spansIn(session));
    return deliver(batches, destination, options.resource, (spans) => {
      clearTimeout(waiting);
      progress?.advance(spans);
    });
  }).finally(() => clearTimeout(waiting));
}

function* jsonRequests(batches: Iterable<PlannedSpan[]>, { resource }: PlanOptions): Generator<Uint8Array | string> {
  const recorder = new SpanRecorder(resource);
  for (const batch of batches) yield* [recorder.serialise(batch), "\n"];
}

export async function run(io: Io, [name]: string[], flags: Flags): Promise<Exit> {
  const options = planOptions(flags, io);
  const destination = flags.out === undefined ? resolveDestination(flags, io.env) : null;
  keepHeapSmall();
  const session = await openSession(io, name, flags, Detail.tools);
  const tally = new Tally();
  const batches = tally.batches(planSpans(session, options));
  const summary: ExportSummary = {
    tally,
    service: options.resource["service.name"] ?? "",
    uiUrl: flags.uiUrl?.replace(/\/+$/, "") ?? (destination && isLocal(destination.url) ? JAEGER_UI : null),
    copyBecause: copyBecause(flags, session),
    content: options.content,
    perSession: options.tracePer === "session",
  };

  if (destination) {
    const { acknowledged, failure } = await send(io, session, batches, destination, options);
    // What was never sent is counted too.
    for (const _ of batches);
    if (failure) throw new InspectError(undelivered(acknowledged, tally.spans, failure));
    await print(io.stdout, [
      `${spansInTraces(tally)} acknowledged by ${printable(destination.url)}`,
      ...traceLinks(summary),
    ]);
  } else if (flags.out === "-") {
    for (const piece of jsonRequests(batches, options)) await write(io.stdout, piece);
  } else if (flags.out !== undefined) {
    await writeOutput(io, flags.out, jsonRequests(batches, options));
    say(io, `Wrote ${spansInTraces(tally)} to ${flags.out}.`);
  }
  await print(io.stderr, exportNotes(screenOf(io, io.stderr), summary, destination ? Date.now() : 0));
  await warnOf(io, findingsOf(session));
  return Exit.done;
}
