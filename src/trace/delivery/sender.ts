import { setTimeout as sleep } from "node:timers/promises";
import { approximateBytes, type PlannedSpan } from "../span.ts";
import {
  type Addressee,
  failureCause,
  isSuccess,
  mayRetry,
  type ReceiverAnswer,
  rejectionCause,
  rejectionIn,
  retryAfterMs,
} from "./answer.ts";
import { Connection } from "./connection.ts";
import type { Destination } from "./destination.ts";
import type { SpanResource } from "./environment.ts";
import type { Route } from "./route.ts";
import { SdkSpans } from "./sdk.ts";

export type SendFailure =
  /** The receiver objects to these spans, and may well take others. */
  | { is: "refused"; cause: string; status: number }
  /** Nothing gets through at the moment. `waitMs` is the pause that the receiver asked for. */
  | { is: "unavailable"; cause: string; waitMs: number }
  | { is: "interrupted" };

export interface SendOutcome {
  /** Why sending stopped before the end. */
  failure: SendFailure | null;
  /** Why the receiver did not keep all of a batch that it took. OTLP forbids retrying that batch. */
  rejection: string | null;
}

/** Is told of each batch that the receiver took, and of how many of its spans it did not keep. */
export type OnAcknowledged = (batch: readonly PlannedSpan[], rejected: number) => void;

const MAX_BATCH_SPANS = 512;

/** About 1 MB as JSON, well inside the 4 MB that a collector can forward by gRPC. */
const MAX_BATCH_BYTES = 500_000;

/** While one batch waits to be retried, the others go on. */
const BATCHES_IN_FLIGHT = 4;

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 5000;

/** A batch whose answer is not heard is sent again by the next run, so Ctrl-C waits this long for one. */
const LAST_ANSWER_MS = 2000;

const TOO_LARGE = 413;
const ABOUT_THE_SPANS = [400, TOO_LARGE, 422, 500];

/** OTLP demands pauses that grow exponentially, with jitter. */
export const backoffMs = (firstMs: number, longestMs: number, failures: number): number =>
  Math.min(longestMs, firstMs * 2 ** failures) * (0.8 + 0.4 * Math.random());

export function* batchesOf(spans: Iterable<PlannedSpan>): Generator<PlannedSpan[], undefined> {
  let batch: PlannedSpan[] = [];
  let batchBytes = 0;
  for (const span of spans) {
    const bytes = approximateBytes(span);
    if (batch.length >= MAX_BATCH_SPANS || (batch.length > 0 && batchBytes + bytes > MAX_BATCH_BYTES)) {
      yield batch;
      batch = [];
      batchBytes = 0;
    }
    batch.push(span);
    batchBytes += bytes;
  }
  if (batch.length > 0) yield batch;
}

const askedPauseMs = (answer: ReceiverAnswer): number => (answer.is === "reply" ? retryAfterMs(answer.reply) : 0);

/** One call of `send`. */
interface Sending extends SendOutcome {
  /** Ends the retries. */
  stop: AbortSignal;
  /** Ends the tries that are under way. */
  cut: AbortSignal;
  onAcknowledged: OnAcknowledged;
}

/** Sends spans to one receiver in batches, and retries as OTLP allows. */
export class OtlpSender {
  private readonly connections: [Connection, ...Connection[]];
  private readonly to: Addressee;
  private hasBeenAnswered = false;
  /** Lowered when the receiver finds a batch too large, so that later ones are split before they are sent. */
  private mostSpans = Number.POSITIVE_INFINITY;

  constructor(destination: Destination, route: Route, resource: SpanResource) {
    const sdk = new SdkSpans(resource);
    const connect = () => new Connection(destination, route, sdk);
    this.connections = [connect(), ...Array.from({ length: BATCHES_IN_FLIGHT - 1 }, connect)];
    this.to = { destination, proxy: route.proxy };
  }

  async send(spans: PlannedSpan[], stop: AbortSignal, onAcknowledged: OnAcknowledged): Promise<SendOutcome> {
    const cut = new AbortController();
    const cutSoon = () => setTimeout(() => cut.abort(), LAST_ANSWER_MS).unref();
    stop.addEventListener("abort", cutSoon);
    const sending: Sending = { stop, cut: cut.signal, onAcknowledged, failure: null, rejection: null };
    const batches = batchesOf(spans);
    const sendNext = async (connection: Connection): Promise<boolean> => {
      const batch = sending.failure ? undefined : batches.next().value;
      if (batch) await this.sendBatch(batch, connection, sending);
      return batch !== undefined;
    };
    // The first batch goes alone, so that a wrong address is sent as little as possible.
    if (!this.hasBeenAnswered) await sendNext(this.connections[0]);
    await Promise.all(
      this.connections.map(async (connection) => {
        while (await sendNext(connection));
      }),
    );
    stop.removeEventListener("abort", cutSoon);
    this.hasBeenAnswered = !sending.failure;
    return { failure: sending.failure, rejection: sending.rejection };
  }

  close(): void {
    for (const connection of this.connections) connection.close();
  }

  private async sendBatch(spans: PlannedSpan[], connection: Connection, sending: Sending): Promise<void> {
    if (sending.failure) return;
    if (spans.length > this.mostSpans) {
      const half = Math.ceil(spans.length / 2);
      for (const part of [spans.slice(0, half), spans.slice(half)]) await this.sendBatch(part, connection, sending);
      return;
    }
    const answer = sending.stop.aborted ? null : await this.withRetries(spans, connection, sending);
    const reply = answer?.is === "reply" ? answer.reply : null;
    if (reply?.status === TOO_LARGE && spans.length > 1) {
      this.mostSpans = Math.min(this.mostSpans, Math.ceil(spans.length / 2));
      return this.sendBatch(spans, connection, sending);
    }
    if (reply && isSuccess(reply)) {
      const { rejected, message } = rejectionIn(reply);
      sending.onAcknowledged(spans, Math.min(rejected, spans.length));
      if (rejected > 0) sending.rejection ??= rejectionCause(rejected, message, this.to);
    } else if (!sending.failure) {
      sending.failure = answer && !sending.stop.aborted ? this.failureOf(answer) : { is: "interrupted" };
    }
  }

  private failureOf(answer: ReceiverAnswer): SendFailure {
    const cause = failureCause(answer, this.to);
    const status = answer.is === "reply" ? answer.reply.status : 0;
    if (!ABOUT_THE_SPANS.includes(status)) return { is: "unavailable", cause, waitMs: askedPauseMs(answer) };
    // One span that is too large says nothing about the size of later batches.
    this.mostSpans = Number.POSITIVE_INFINITY;
    return { is: "refused", cause, status };
  }

  private async withRetries(
    spans: PlannedSpan[],
    connection: Connection,
    { stop, cut }: Sending,
  ): Promise<ReceiverAnswer> {
    const deadline = performance.now() + this.to.destination.timeoutMs;
    const remainingMs = () => deadline - performance.now();
    for (let failures = 0; ; failures++) {
      const answer = await connection.send(spans, Math.max(FIRST_PAUSE_MS, remainingMs()), cut);
      const pauseMs = Math.max(askedPauseMs(answer), backoffMs(FIRST_PAUSE_MS, LONGEST_PAUSE_MS, failures));
      if (!mayRetry(answer) || pauseMs + FIRST_PAUSE_MS > remainingMs()) return answer;
      await sleep(pauseMs, undefined, { signal: stop }).catch(() => {});
      if (stop.aborted) return answer;
    }
  }
}
