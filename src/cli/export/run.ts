import type { Finding } from "../../model/findings.ts";
import { codexHome, isFolder } from "../../session/find.ts";
import type { Selector } from "../../session/select.ts";
import type { SpanOptions } from "../../trace/attributes.ts";
import { shownAddress } from "../../trace/delivery/destination.ts";
import { parseTraceparent, resolveResource } from "../../trace/delivery/environment.ts";
import { SpanTally } from "../../trace/delivery/tally.ts";
import { traceLinks, uiFor } from "../../views/export/links.ts";
import { exportNotes, notSentLines, spansInTraces } from "../../views/export/summary.ts";
import type { DeliveryFlags } from "../delivery.ts";
import { deliveryFor, type OutboxMode, resumedPeriod, selectionName, spanOptionsOf } from "../delivery-setup.ts";
import { Exit, type Io, print, say, screenOf, UsageError } from "../io.ts";
import type { SessionFlags } from "../options.ts";
import { priceListOf } from "../prices.ts";
import { progressOf } from "../progress.ts";
import { warnOf } from "../render.ts";
import { isSelecting, periodOfFlag, type SelectorFlags, selectorOf } from "../selector.ts";
import { openSelection } from "../session.ts";
import { sendPlans, writePlans } from "./output.ts";
import { plansOf, type SpansInput } from "./plans.ts";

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

const NO_MATCH = "No turn matches the selection, so there is nothing to export.";

/** One run of the command. */
interface Export {
  io: Io;
  names: readonly string[];
  flags: Flags;
  selector: Selector;
  input: SpansInput;
  tally: SpanTally;
  findings: Finding[];
}

async function send({ io, names, flags, selector, input, tally, findings }: Export): Promise<void> {
  const mode = modeOf(names, flags);
  const { destination, outbox, record } = await deliveryFor(io, flags, input.options, mode);
  const name = selectionName(flags, selector, names.length > 0 ? names : [codexHome(io.env)]);
  const period = mode === "only-new" ? resumedPeriod(io, record, name, selector.period) : selector.period;
  const selection = openSelection(io, names, flags, { ...selector, period });
  // Over folders, the bar for reading already shows how far the export is.
  const progress = selection.folders ? undefined : progressOf(io, "Sending");
  await sendPlans(
    io,
    outbox,
    shownAddress(destination),
    progress,
    plansOf(selection, input, findings, progress),
    tally,
  );
  // A file that could not be read may hold turns of this period.
  if (mode === "only-new" && !flags.again && selection.findings.length === 0)
    record.moveStart(name, Math.min(selector.period.from, outbox.waitingSince));

  const notSent = notSentLines(screenOf(io, io.stdout), outbox);
  if (tally.spans === 0 && notSent.length === 0 && isSelecting(flags)) return say(io, NO_MATCH);
  const address = shownAddress(destination);
  await print(io.stdout, [
    tally.spans === 0 ? `Nothing new for ${address}` : `${spansInTraces(tally)} acknowledged by ${address}`,
    ...notSent,
    ...traceLinks(tally, input.options.service, uiFor(flags.uiUrl, destination)),
  ]);
}

async function writeTo(out: string, { io, names, flags, selector, input, tally, findings }: Export): Promise<void> {
  const plans = plansOf(openSelection(io, names, flags, selector), input, findings);
  await writePlans(io, out, resolveResource(flags.serviceName, io.env), plans, tally);
  if (tally.spans === 0 && isSelecting(flags)) say(io, NO_MATCH);
  else if (out !== "-") say(io, `Wrote ${spansInTraces(tally)} to ${out}.`);
}

export async function run(io: Io, names: string[], flags: Flags): Promise<Exit> {
  const options = { ...spanOptionsOf(io, flags), tracePer: flags.tracePer, parent: parentOf(flags) };
  const selector = selectorOf(flags);
  const input = { options, prices: await priceListOf(flags), shiftTo: shiftTarget(flags, selector) };
  const job: Export = { io, names, flags, selector, input, tally: new SpanTally(), findings: [] };
  const { out } = flags;
  await (out === undefined ? send(job) : writeTo(out, job));
  const sentAt = out === undefined ? Date.now() : null;
  const summary = { tally: job.tally, options, isShifted: input.shiftTo !== null, sentAt };
  await print(io.stderr, exportNotes(screenOf(io, io.stderr), summary));
  await warnOf(io, job.findings);
  return Exit.done;
}
