import path from "node:path";
import type { Period } from "../model/period.ts";
import { codexHome, stateFolder } from "../session/find.ts";
import type { Selector } from "../session/select.ts";
import type { SpanOptions } from "../trace/attributes.ts";
import { type Destination, resolveDestination } from "../trace/delivery/destination.ts";
import { resolveResource } from "../trace/delivery/environment.ts";
import { Outbox } from "../trace/delivery/outbox.ts";
import { DeliveryRecord } from "../trace/delivery/record.ts";
import { routeTo } from "../trace/delivery/route.ts";
import { OtlpSender } from "../trace/delivery/sender.ts";
import type { TraceView } from "../trace/identity.ts";
import { DEFAULT_SPAN_OPTIONS } from "../trace/plan.ts";
import { sinceResumed } from "../views/export/summary.ts";
import { type DeliveryFlags, LastingWarnings } from "./delivery.ts";
import { refuseInsideHome } from "./files.ts";
import { type Io, say } from "./io.ts";
import type { SelectorFlags } from "./selector.ts";

const WITHHELD_HEADERS =
  "The headers in OTEL_EXPORTER_OTLP_HEADERS are for another host and are not sent; --header sends one.";

/** Without the prices, which each thread loads for itself. */
export const spanOptionsOf = (io: Io, flags: DeliveryFlags): SpanOptions => ({
  ...DEFAULT_SPAN_OPTIONS,
  service: resolveResource(flags.serviceName, io.env)["service.name"],
  content: flags.content ?? false,
  nameTurns: flags.nameTurns ?? false,
  tagProject: Boolean(flags.tagProject || flags.content),
  user: flags.user || null,
});

export interface Delivery {
  destination: Destination;
  outbox: Outbox;
  record: DeliveryRecord;
}

/** Checks everything that can be checked without sending. */
export async function deliveryFor(io: Io, flags: DeliveryFlags, view: TraceView, mode: OutboxMode): Promise<Delivery> {
  const destination = resolveDestination(flags, io.env);
  if (destination.withheldHeaders) say(io, WITHHELD_HEADERS);
  const resource = resolveResource(flags.serviceName, io.env);
  const sender = new OtlpSender(destination, await routeTo(destination.url, io.env), resource);
  refuseInsideHome(codexHome(io.env), stateFolder(io.env));
  const record = new DeliveryRecord({
    stateFolder: stateFolder(io.env),
    destination,
    view,
    resource,
    again: flags.again ?? false,
    onProblem: new LastingWarnings(io).warn,
  });
  return {
    destination,
    record,
    outbox: new Outbox(sender, mode === "unrecorded" ? null : record, mode === "only-new"),
  };
}

/** `all` sends every span as it stands and records that. A copy that no later run can make again is `unrecorded`. */
export type OutboxMode = "only-new" | "all" | "unrecorded";

/** Tells one repeated command from another, for the record of where its `--since` began. */
export function selectionName(
  { since, until }: SelectorFlags,
  { project, grep }: Selector,
  folders: readonly string[],
): string {
  return JSON.stringify([since, until, project, grep, folders.map((folder) => path.resolve(folder))]);
}

/** The period, extended back to where an earlier run of the same command left off. */
export function resumedPeriod(io: Io, record: DeliveryRecord, selection: string, period: Period): Period {
  const from = record.startOf(selection, period.from);
  if (from < period.from) say(io, sinceResumed(from));
  return { ...period, from };
}
