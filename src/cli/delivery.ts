import { InvalidArgumentError, Option } from "commander";
import type { DestinationFlags } from "../trace/delivery/destination.ts";
import { type Protocol, protocolAdvice, protocolNamed } from "../trace/delivery/environment.ts";
import { type Io, say } from "./io.ts";
import { type CostFlags, costOptions } from "./options.ts";

/** The flags that `export` and `watch --export` share. */
export interface DeliveryFlags extends DestinationFlags, CostFlags {
  again?: boolean;
  user?: string;
  serviceName?: string;
  nameTurns?: boolean;
  tagProject?: boolean;
  content?: boolean;
}

function seconds(text: string): number {
  if (!(Number(text) > 0 && Number(text) <= 86_400)) throw new InvalidArgumentError("Give a number of seconds.");
  return Number(text);
}

function protocol(text: string): Protocol {
  const named = protocolNamed(text);
  if (!named) throw new InvalidArgumentError(protocolAdvice(text));
  return named;
}

export const deliveryOptions = (): Option[] => [
  new Option(
    "--endpoint <url>",
    "the OTLP/HTTP receiver, as a URL or host:port (default: OTEL_EXPORTER_OTLP_ENDPOINT, else localhost:4318)",
  ),
  new Option(
    "--protocol <name>",
    "http/json or http/protobuf (default: OTEL_EXPORTER_OTLP_PROTOCOL, else http/json)",
  ).argParser(protocol),
  new Option("--header <name=value>", "send an HTTP header (repeatable)").argParser<string[]>((value, earlier = []) => [
    ...earlier,
    value,
  ]),
  new Option("--timeout <seconds>", "the time for one batch and its retries (default: 10)").argParser(seconds),
  new Option("--service-name <name>", "the service (default: OTEL_SERVICE_NAME, else codex-rollout)"),
  new Option("--name-turns", "put each turn's number and tokens into its span's name"),
  new Option("--tag-project", "add the project's name, its git branch and the program that each command ran"),
  new Option("--user <name>", "add this name to every span, as user.id"),
  ...costOptions(),
  new Option("--again", "send also what this receiver has acknowledged before"),
];

/** A trouble that lasts is told once, and not at every try. */
export class LastingWarnings {
  private readonly told = new Set<string>();

  constructor(private readonly io: Io) {}

  readonly warn = (message: string): void => {
    if (!this.told.has(message)) say(this.io, `warning: ${message}`);
    this.told.add(message);
  };

  forget(): void {
    this.told.clear();
  }
}
