import diagnostics from "node:diagnostics_channel";
import type { Agent, ClientRequest, IncomingMessage } from "node:http";
import { OTLPTraceExporter as JsonExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { OTLPTraceExporter as ProtobufExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { CompressionAlgorithm } from "@opentelemetry/otlp-exporter-base";
import { errorCode } from "../../support/errors.ts";
import type { PlannedSpan } from "../span.ts";
import type { Answer, Reply } from "./answer.ts";
import type { Destination } from "./destination.ts";
import type { SpanRecorder } from "./recorder.ts";
import type { Route } from "./route.ts";

/** The exporter tells neither a reply's status nor its body, and counts a partial success as whole. Node's channel does. */
const RESPONSES = "http.client.response.finish";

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

/** One connection to the receiver, which carries one batch at a time through OpenTelemetry's exporter. */
export class Lane {
  private connection: { agent: Agent; cut: AbortController } | null = null;

  constructor(
    private readonly destination: Destination,
    private readonly route: Route,
    private readonly recorder: SpanRecorder,
  ) {}

  /** The exporter itself tries up to six times within `timeoutMs`. The signal ends it at once, even in mid-reply. */
  async send(spans: PlannedSpan[], timeoutMs: number, signal: AbortSignal): Promise<Answer> {
    const agent = this.agent();
    let reply: Reply | null = null;
    const onResponse = (message: unknown) => {
      const { request, response } = message as { request: ClientRequest & { agent: Agent }; response: IncomingMessage };
      if (request.agent !== agent) return;
      const body: Buffer[] = [];
      response.on("data", (chunk) => body.push(chunk));
      reply = { status: response.statusCode ?? 0, headers: response.headers, body };
    };
    diagnostics.subscribe(RESPONSES, onResponse);
    const error = await new Promise<Error | undefined>((resolve) => {
      signal.addEventListener("abort", () => resolve(undefined));
      // The SDK's spans are kept in no variable, so that they take no memory while the answer is awaited.
      this.exporter(agent, timeoutMs, signal).export(this.recorder.record(spans), (result) => resolve(result.error));
    });
    diagnostics.unsubscribe(RESPONSES, onResponse);

    if (signal.aborted) this.close();
    if (signal.aborted || error?.message === "Request timed out") return { is: "silence", lastReply: reply };
    const code = errorCode(error) ?? "";
    if (reply && !/^E[A-Z]/.test(code)) return { is: "reply", reply };
    return { is: "error", code, message: error?.message ?? "" };
  }

  close(): void {
    this.connection?.cut.abort();
    this.connection?.agent.destroy();
    this.connection = null;
  }

  private agent(): Agent {
    const cut = new AbortController();
    this.connection ??= { agent: this.route.createAgent(cut.signal), cut };
    return this.connection.agent;
  }

  private exporter(agent: Agent, timeoutMillis: number, signal: AbortSignal): JsonExporter | ProtobufExporter {
    const { url, protocol, headers, gzip } = this.destination;
    const Exporter = protocol === "http/json" ? JsonExporter : ProtobufExporter;
    const options = {
      url: url.href,
      timeoutMillis,
      compression: gzip ? CompressionAlgorithm.GZIP : CompressionAlgorithm.NONE,
      httpAgentOptions: () => agent,
      // These are asked for before every try, which is the only place where the exporter's retries can be stopped.
      async headers() {
        signal.throwIfAborted();
        return headers;
      },
    };
    return withoutHeaderVariables(() => new Exporter(options));
  }
}
