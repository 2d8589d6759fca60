import type { Agent, ClientRequest } from "node:http";
import { OTLPTraceExporter as JsonExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { OTLPTraceExporter as ProtobufExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { CompressionAlgorithm } from "@opentelemetry/otlp-exporter-base";
import { errorCode } from "../../support/errors.ts";
import type { PlannedSpan } from "../span.ts";
import type { ReceiverAnswer } from "./answer.ts";
import type { Destination } from "./destination.ts";
import type { Route } from "./route.ts";
import type { SdkSpans } from "./sdk.ts";

/** Node gives every request to this method of its agent. */
type RequestAgent = Agent & { addRequest(request: ClientRequest, ...rest: unknown[]): void };

/** The exporter's own timeout must not end a try before ours does. */
const EXPORTER_SLACK_MS = 1000;

const errorAnswer = (error: Error): ReceiverAnswer => ({
  is: "error",
  code: errorCode(error) ?? "",
  message: error.message,
});

function hearAnswer(request: ClientRequest, onAnswer: (answer: ReceiverAnswer) => void): void {
  request.on("error", (error) => onAnswer(errorAnswer(error)));
  request.on("response", (response) => {
    const body: Buffer[] = [];
    const reply = { status: response.statusCode ?? 0, headers: response.headers, body };
    response.on("data", (chunk) => body.push(chunk)).on("close", () => onAnswer({ is: "reply", reply }));
  });
}

/** The exporter adds the environment's headers to any URL that it is given, and reads them when it is made. */
function withoutHeaderVariables<T>(create: () => T): T {
  const names = ["OTEL_EXPORTER_OTLP_HEADERS", "OTEL_EXPORTER_OTLP_TRACES_HEADERS"].filter(
    (name) => name in process.env,
  );
  const hidden = Object.fromEntries(names.map((name) => [name, process.env[name]]));
  for (const name of names) delete process.env[name];
  try {
    return create();
  } finally {
    Object.assign(process.env, hidden);
  }
}

/**
 * One connection to the receiver, which carries one batch at a time through OpenTelemetry's exporter. That tells
 * neither a reply's status nor its body, counts a partial success as whole, and does not back off from
 * `Retry-After: 0`. So it gets one try, and the answer is taken from its request.
 */
export class Connection {
  private open: { agent: Agent; cut: AbortController } | null = null;
  private onAnswer: (answer: ReceiverAnswer) => void = () => {};

  constructor(
    private readonly destination: Destination,
    private readonly route: Route,
    private readonly sdk: SdkSpans,
  ) {}

  /** The signal ends the try at once, even in mid-reply. */
  async send(spans: readonly PlannedSpan[], timeoutMs: number, signal: AbortSignal): Promise<ReceiverAnswer> {
    const giveUp = () => this.onAnswer({ is: "silence" });
    const timer = setTimeout(giveUp, timeoutMs);
    signal.addEventListener("abort", giveUp);
    const answer = await new Promise<ReceiverAnswer>((resolve) => {
      this.onAnswer = resolve;
      const exporter = this.exporter(timeoutMs + EXPORTER_SLACK_MS);
      // A failure that no request has reported by then came before there was one.
      exporter.export(this.sdk.of(spans), ({ error }) => error && setImmediate(resolve, errorAnswer(error)));
    });
    clearTimeout(timer);
    signal.removeEventListener("abort", giveUp);
    if (answer.is !== "reply") this.close();
    return answer;
  }

  close(): void {
    this.open?.cut.abort();
    this.open?.agent.destroy();
    this.open = null;
  }

  private agent(): Agent {
    if (this.open) return this.open.agent;
    const cut = new AbortController();
    const agent = this.route.createAgent(cut.signal) as RequestAgent;
    const addRequest = agent.addRequest.bind(agent);
    agent.addRequest = (request, ...rest) => {
      hearAnswer(request, this.onAnswer);
      addRequest(request, ...rest);
    };
    this.open = { agent, cut };
    return agent;
  }

  private exporter(timeoutMillis: number): JsonExporter | ProtobufExporter {
    const agent = this.agent();
    let tries = 0;
    const { url, protocol, headers, gzip } = this.destination;
    const Exporter = protocol === "http/json" ? JsonExporter : ProtobufExporter;
    const options = {
      url: url.href,
      timeoutMillis,
      compression: gzip ? CompressionAlgorithm.GZIP : CompressionAlgorithm.NONE,
      httpAgentOptions: () => agent,
      // These are asked for before every try, which is the only place where the exporter's retries can be stopped.
      async headers() {
        if (++tries > 1) throw new Error("the exporter gets one try");
        return { ...headers };
      },
    };
    return withoutHeaderVariables(() => new Exporter(options));
  }
}
