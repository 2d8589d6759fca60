import { type Destination, resolveDestination } from "../trace/delivery/destination.ts";
import { routeTo } from "../trace/delivery/route.ts";
import { Sender } from "../trace/delivery/sender.ts";
import { resolveResource } from "../trace/environment.ts";
import { DEFAULT_PLAN, type PlanOptions } from "../trace/plan.ts";
import type { DeliveryFlags } from "./delivery.ts";
import { type Io, say } from "./io.ts";

const WITHHELD_HEADERS =
  "The headers in OTEL_EXPORTER_OTLP_HEADERS are for another host and are not sent; --header sends one.";

export const planFor = (io: Io, flags: DeliveryFlags): PlanOptions => ({
  ...DEFAULT_PLAN,
  content: flags.content ?? false,
  nameTurns: flags.nameTurns ?? false,
  tagProject: Boolean(flags.tagProject || flags.content),
  resource: resolveResource(flags.serviceName, io.env),
});

export interface Receiver {
  destination: Destination;
  sender: Sender;
}

/** Checks everything that can be checked without sending. */
export async function receiverFor(io: Io, flags: DeliveryFlags, { resource }: PlanOptions): Promise<Receiver> {
  const destination = resolveDestination(flags, io.env);
  if (destination.withheldHeaders) say(io, WITHHELD_HEADERS);
  return { destination, sender: new Sender(destination, await routeTo(destination.url, io.env), resource) };
}
