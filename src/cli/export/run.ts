import type { Finding } from "../../model/findings.ts";
import { TIMELINE_NEEDS } from "../../model/needs.ts";
import type { Session } from "../../model/session.ts";
import { findingsOf, requestsOf } from "../../model/totals.ts";
import { sum } from "../../model/usage.ts";
import { endOf } from "../../trace/bodies.ts";
import { MAX_BATCH_SPANS, Tally } from "../../trace/delivery/batches.ts";
import { printable } from "../../trace/delivery/destination.ts";
import { SpanRecorder } from "../../trace/delivery/recorder.ts";
import { parseTraceparent } from "../../trace/environment.ts";
import { scopeOfPeriod } from "../../trace/period.ts";
import { type PlanOptions, planSpans, type SpanGroup } from "../../trace/plan.ts";
import type { PlannedSpan } from "../../trace/span.ts";
import { traceLinks, uiFor } from "../../views/export/links.ts";
import { exportNotes, spansInTraces } from "../../views/export/summary.ts";
import { escapeControls } from "../../views/kit/json.ts";
import type { DeliveryFlags } from "../delivery.ts";
import { planFor, receiverFor } from "../delivery-setup.ts";
import { writeOutput } from "../files.ts";
import { Exit, type Io, print, say, screenOf, UsageError, write } from "../io.ts";
import type { SessionFlags } from "../options.ts";
import { progressOf } from "../progress.ts";
import { warnOf } from "../render.ts";
import { isSelecting, type SelectorFlags, selectorOf } from "../selector.ts";
import { openSelection } from "../session.ts";
import { HELD_BATCH_SPANS, holdHeap, releaseHeapIfSmall } from "./heap.ts";
import { send } from "./send.ts";

interface Flags extends SessionFlags, SelectorFlags, DeliveryFlags {
  out?: string;
  tracePer: PlanOptions["tracePer"];
  shiftTo?: string;
  traceparent?: string;
  uiUrl?: string;
}

function parentOf({ traceparent }: Flags): PlanOptions["parent"] {
  const parent = traceparent === undefined ? null : parseTraceparent(traceparent);
  if (traceparent === undefined || parent) return parent;
  throw new UsageError("--traceparent takes a W3C trace context: 00-<32 hex digits>-<16 hex digits>-01");
}

function shiftTarget({ shiftTo }: Flags): number | null {
  if (shiftTo === undefined) return null;
  if (shiftTo === "now") return Date.now();
  if (/^\d{4}-\d\d-\d\d/.test(shiftTo) && Date.parse(shiftTo) > 0) return Date.parse(shiftTo);
  throw new UsageError("--shift-to takes now, or an ISO time such as 2026-12-25T18:00:00Z");
}

function copyBecause(io: Io, flags: Flags, hasCaptures: boolean): string[] {
  const reasons = {
    "--trace-per session": flags.tracePer === "session" && !flags.traceparent,
    "--content": flags.content,
    "--name-turns": flags.nameTurns,
    "--tag-project": flags.tagProject,
    "--with": flags.with?.length,
    "--shift-to": flags.shiftTo,
    "the service's name": flags.serviceName || io.env.OTEL_SERVICE_NAME,
    OTEL_RESOURCE_ATTRIBUTES: io.env.OTEL_RESOURCE_ATTRIBUTES?.trim(),
    "what `inspect watch` captured": hasCaptures,
  };
  return Object.entries(reasons).flatMap(([reason, applies]) => (applies ? [reason] : []));
}

/** Near enough for a progress bar. */
const spansIn = ({ threads }: Session<"calls">): number =>
  sum(threads, ({ turns, calls }) => turns.length + sum(requestsOf(turns), (request) => 1 + calls.of(request).length));

async function* jsonRequests(batches: AsyncIterable<PlannedSpan[]>, { resource }: PlanOptions): AsyncGenerator<string> {
  const recorder = new SpanRecorder(resource);
  for await (const batch of batches) yield `${escapeControls(recorder.toJson(batch))}\n`;
}

export async function run(io: Io, names: string[], flags: Flags): Promise<Exit> {
  const options: PlanOptions = { ...planFor(io, flags), tracePer: flags.tracePer, parent: parentOf(flags) };
  const shiftTo = shiftTarget(flags);
  const selector = selectorOf(flags);
  const receiver = flags.out === undefined ? await receiverFor(io, flags, options) : null;
  holdHeap();
  const open = () => openSelection(io, names, flags, TIMELINE_NEEDS, selector);
  const selection = open();
  // Over several sessions, the bar for reading already shows how far the export is.
  const progress = receiver && !selection.folders ? progressOf(io, "Sending") : undefined;
  const findings: Finding[] = [];
  const tally = new Tally();
  let hasCaptures = false;

  async function* plans(): AsyncGenerator<Iterable<SpanGroup>> {
    // Sessions keep their distance from each other when they are moved, so the last one's end must be found first.
    let end = 0;
    if (shiftTo !== null && selection.folders)
      for await (const { threads } of open().sessions()) end = Math.max(end, endOf(threads));
    for await (const session of selection.sessions()) {
      tally.batchSpans = releaseHeapIfSmall() ? MAX_BATCH_SPANS : HELD_BATCH_SPANS;
      const shiftMs = shiftTo === null ? 0 : shiftTo - Math.max(end, endOf(session.threads));
      for (const finding of findingsOf(session)) findings.push(finding);
      hasCaptures ||= session.captures.some(({ kind }) => kind === "watch");
      progress?.expect(spansIn(session));
      yield planSpans(session, { ...options, shiftMs }, scopeOfPeriod(session, selector.period));
      holdHeap();
    }
  }

  if (receiver) await send(io, receiver, tally, plans(), progress);
  else if (flags.out === "-")
    for await (const line of jsonRequests(tally.batches(plans()), options)) await write(io.stdout, line);
  else if (flags.out !== undefined) await writeOutput(io, flags.out, jsonRequests(tally.batches(plans()), options));

  if (tally.spans === 0 && isSelecting(flags)) {
    say(io, "No turn matches the selection, so there is nothing to export.");
  } else if (receiver) {
    const { destination } = receiver;
    const links = traceLinks(tally, options.resource["service.name"] ?? "", uiFor(flags.uiUrl, destination));
    await print(io.stdout, [`${spansInTraces(tally)} acknowledged by ${printable(destination.url)}`, ...links]);
  } else if (flags.out !== "-") {
    say(io, `Wrote ${spansInTraces(tally)} to ${flags.out}.`);
  }
  const summary = { tally, options, copyBecause: copyBecause(io, flags, hasCaptures), sentAt: receiver && Date.now() };
  await print(io.stderr, exportNotes(screenOf(io, io.stderr), summary));
  await warnOf(io, [...selection.findings, ...findings]);
  return Exit.done;
}
