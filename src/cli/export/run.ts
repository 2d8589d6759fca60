import type { Finding } from "../../model/findings.ts";
import { TIMELINE_NEEDS } from "../../model/needs.ts";
import type { Thread } from "../../model/thread.ts";
import { findingsOf, requestsOf } from "../../model/totals.ts";
import { sum } from "../../model/usage.ts";
import { codexHome, isFolder } from "../../session/find.ts";
import type { Selector } from "../../session/select.ts";
import { asRead } from "../../session/session.ts";
import type { SpanOptions } from "../../trace/attributes.ts";
import { endOf } from "../../trace/bodies.ts";
import { shownAddress } from "../../trace/delivery/destination.ts";
import { parseTraceparent, resolveResource } from "../../trace/delivery/environment.ts";
import { SpanTally } from "../../trace/delivery/tally.ts";
import { planSpans, scopeOfPeriod, type TurnPlan } from "../../trace/plan.ts";
import { traceLinks, uiFor } from "../../views/export/links.ts";
import { exportNotes, notSentLines, spansInTraces } from "../../views/export/summary.ts";
import type { DeliveryFlags } from "../delivery.ts";
import { deliveryFor, type OutboxMode, resumedPeriod, selectionName, spanOptionsOf } from "../delivery-setup.ts";
import { Exit, type Io, print, say, screenOf, UsageError } from "../io.ts";
import type { SessionFlags } from "../options.ts";
import { type ProgressBar, progressOf } from "../progress.ts";
import { warnOf } from "../render.ts";
import { isSelecting, periodOfFlag, type SelectorFlags, selectorOf } from "../selector.ts";
import { openSelection } from "../session.ts";
import { sendPlans, writePlans } from "./output.ts";

interface Flags extends SessionFlags, SelectorFlags, DeliveryFlags {
  out?: string;
  tracePer: SpanOptions["tracePer"];
  shiftTo?: string;
  traceparent?: string;
  uiUrl?: string;
}

function parentOf({ traceparent }: Flags): SpanOptions["parent"] {
  const parent = traceparent === undefined ? null : parseTraceparent(traceparent);
  if (traceparent === undefined || parent) return parent;
  throw new UsageError("--traceparent takes a W3C trace context: 00-<32 hex digits>-<16 hex digits>-01");
}

function shiftTarget({ shiftTo }: Flags, { calendar }: Selector): number | null {
  const time = shiftTo === undefined ? null : periodOfFlag("--shift-to", shiftTo, calendar).from;
  if (time !== null && time <= 0) throw new UsageError("--shift-to takes a time after 1970");
  return time;
}

/** A selector over folders is what a timer runs again and again. A session that is named is wanted whole. */
function modeOf(names: readonly string[], flags: Flags): OutboxMode {
  if (flags.shiftTo !== undefined) return "unrecorded";
  if (isSelecting(flags) && names.every(isFolder)) return "only-new";
  return flags.traceparent === undefined ? "all" : "unrecorded";
}

/** What an export reads, and what it has found on the way. */
interface Reading {
  io: Io;
  names: readonly string[];
  flags: Flags;
  shiftTo: number | null;
  findings: Finding[];
  progress?: ProgressBar;
}

/** Near enough for a progress bar. */
const spansIn = (threads: readonly Thread<"calls">[]): number =>
  sum(threads, ({ turns, calls }) => turns.length + sum(requestsOf(turns), (request) => 1 + calls.of(request).length));

/** The turns of each session in turn. */
async function* plansOf(
  reading: Reading,
  options: SpanOptions,
  selector: Selector,
): AsyncGenerator<Iterable<TurnPlan>> {
  const { io, names, flags, shiftTo, findings } = reading;
  const open = () => openSelection(io, names, flags, selector);
  const selection = open();
  // Sessions keep their distance from each other when they are moved, so the last one's end must be found first.
  let end = 0;
  if (shiftTo !== null && selection.folders)
    for await (const { threads } of open().results(asRead(TIMELINE_NEEDS), null)) end = Math.max(end, endOf(threads));
  for await (const session of selection.results(asRead(TIMELINE_NEEDS), null)) {
    const { threads } = session;
    const shiftMs = shiftTo === null ? 0 : shiftTo - Math.max(end, endOf(threads));
    for (const finding of findingsOf(session)) findings.push(finding);
    reading.progress?.expect(spansIn(threads));
    yield planSpans(threads, { ...options, shiftMs }, scopeOfPeriod(threads, selector.period));
  }
  findings.unshift(...selection.findings);
}

const NO_MATCH = "No turn matches the selection, so there is nothing to export.";

async function send(reading: Reading, options: SpanOptions, selector: Selector, tally: SpanTally): Promise<void> {
  const { io, names, flags } = reading;
  const mode = modeOf(names, flags);
  const { destination, outbox, record } = await deliveryFor(io, flags, options, mode);
  const selection = selectionName(flags, selector, names.length > 0 ? names : [codexHome(io.env)]);
  const period = mode === "only-new" ? resumedPeriod(io, record, selection, selector.period) : selector.period;
  // Over folders, the bar for reading already shows how far the export is.
  const progress = isSelecting(flags) || names.some(isFolder) ? undefined : progressOf(io, "Sending");
  const plans = plansOf({ ...reading, progress }, options, { ...selector, period });
  await sendPlans(io, outbox, shownAddress(destination), progress, plans, tally);
  if (mode === "only-new" && !flags.again)
    record.moveStart(selection, Math.min(selector.period.from, outbox.waitingSince));

  const notSent = notSentLines(screenOf(io, io.stdout), outbox);
  if (tally.spans === 0 && notSent.length === 0 && isSelecting(flags)) return say(io, NO_MATCH);
  await print(io.stdout, [
    `${spansInTraces(tally)} acknowledged by ${shownAddress(destination)}`,
    ...notSent,
    ...traceLinks(tally, options.service, uiFor(flags.uiUrl, destination)),
  ]);
}

export async function run(io: Io, names: string[], flags: Flags): Promise<Exit> {
  const options = { ...(await spanOptionsOf(io, flags)), tracePer: flags.tracePer, parent: parentOf(flags) };
  const selector = selectorOf(flags);
  const reading: Reading = { io, names, flags, shiftTo: shiftTarget(flags, selector), findings: [] };
  const tally = new SpanTally();
  const { out } = flags;
  if (out === undefined) {
    await send(reading, options, selector, tally);
  } else {
    await writePlans(io, out, resolveResource(flags.serviceName, io.env), plansOf(reading, options, selector), tally);
    if (tally.spans === 0 && isSelecting(flags)) say(io, NO_MATCH);
    else if (out !== "-") say(io, `Wrote ${spansInTraces(tally)} to ${out}.`);
  }
  const summary = {
    tally,
    options,
    isShifted: reading.shiftTo !== null,
    sentAt: out === undefined ? Date.now() : null,
  };
  await print(io.stderr, exportNotes(screenOf(io, io.stderr), summary));
  await warnOf(io, reading.findings);
  return Exit.done;
}
