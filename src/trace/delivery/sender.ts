import { setTimeout as sleep } from "node:timers/promises";
import type { PlannedSpan } from "../span.ts";
import { Allowance } from "./allowance.ts";
import { type Answer, isSuccess, mayRetry, rejectionIn, retryAfterMs } from "./answer.ts";
import { failureCause, rejectionCause } from "./causes.ts";
import type { Destination } from "./destination.ts";
import { Lane } from "./lane.ts";
import { LaneThread } from "./lane-thread.ts";
import { SpanRecorder } from "./recorder.ts";
import type { Route } from "./route.ts";

export type Failure =
  /** The receiver took the batch but did not keep all of it. OTLP forbids sending it again. */
  | { is: "partial"; cause: string }
  /** The receiver objects to these spans, and may well take others. */
  | { is: "refused"; cause: string; status: number }
  /** Nothing gets through at the moment. */
  | { is: "unavailable"; cause: string }
  | { is: "interrupted" };

export interface Delivery {
  acknowledged: number;
  /** Why not every span was acknowledged. */
  failure: Failure | null;
}

/** While one batch waits to be retried, the others go on. */
const BATCHES_IN_FLIGHT = 4;

/** Between one round of the exporter's own tries and the next. */
const PAUSE_MS = 250;

const TOO_LARGE = 413;
const ABOUT_THE_SPANS = [400, TOO_LARGE, 422, 500];

const goesOn = ({ failure }: Delivery): boolean => failure === null || failure.is === "partial";

/** Delivers spans to one receiver, and knows how many of them it acknowledged. */
export class Sender {
  private readonly lanes: [Lane, ...Lane[]];
  private thread: LaneThread | null = null;
  /** Lowered when the receiver finds a batch too large, so that later ones are split before they are sent. */
  private mostSpans = Number.POSITIVE_INFINITY;

  constructor(
    private readonly destination: Destination,
    private readonly route: Route,
    private readonly resource: Readonly<Record<string, string>>,
  ) {
    const recorder = new SpanRecorder(resource);
    const lane = () => new Lane(destination, route, recorder);
    this.lanes = [lane(), ...Array.from({ length: BATCHES_IN_FLIGHT - 1 }, lane)];
  }

  /** Sends batches until they run out or one fails. After a partial success the rest is still sent. */
  async deliver(
    batches: AsyncIterator<PlannedSpan[]>,
    signal: AbortSignal,
    onSent: (spans: number) => void = () => {},
  ): Promise<Delivery> {
    const delivery: Delivery = { acknowledged: 0, failure: null };
    const sendNext = async (lane: Lane): Promise<boolean> => {
      const next = goesOn(delivery) ? await batches.next() : null;
      if (!next || next.done) return false;
      await this.send(next.value, lane, delivery, signal);
      onSent(next.value.length);
      return true;
    };
    const sendAll = async (lane: Lane) => {
      while (await sendNext(lane));
    };
    // The first batch goes alone, so that a wrong address is sent as little as possible.
    await sendNext(this.lanes[0]);
    await Promise.all(this.lanes.map(sendAll));
    return delivery;
  }

  /** Later batches are encoded and sent by a second thread, from the moment when it is ready. */
  startThread(): void {
    this.thread ??= new LaneThread(this.destination, this.route, this.resource);
  }

  close(): void {
    this.thread?.close();
    for (const lane of this.lanes) lane.close();
  }

  private async send(spans: PlannedSpan[], lane: Lane, delivery: Delivery, signal: AbortSignal): Promise<void> {
    if (!goesOn(delivery)) return;
    if (spans.length > this.mostSpans) {
      const half = Math.ceil(spans.length / 2);
      for (const part of [spans.slice(0, half), spans.slice(half)]) await this.send(part, lane, delivery, signal);
      return;
    }
    const answer = signal.aborted ? null : await this.withRetries(spans, lane, signal);
    const reply = answer?.is === "reply" ? answer.reply : null;
    if (reply?.status === TOO_LARGE && spans.length > 1) {
      this.mostSpans = Math.min(this.mostSpans, Math.ceil(spans.length / 2));
      return this.send(spans, lane, delivery, signal);
    }
    if (reply && isSuccess(reply)) {
      const { rejected, message } = rejectionIn(reply);
      delivery.acknowledged += Math.max(0, spans.length - rejected);
      if (rejected > 0)
        delivery.failure ??= { is: "partial", cause: rejectionCause(rejected, message, this.destination) };
    } else if (goesOn(delivery)) {
      delivery.failure = answer && !signal.aborted ? this.failureOf(answer) : { is: "interrupted" };
    }
  }

  private failureOf(answer: Answer): Failure {
    const cause = failureCause(answer, this.destination, this.route.proxy);
    const status = answer.is === "reply" ? answer.reply.status : 0;
    if (!ABOUT_THE_SPANS.includes(status)) return { is: "unavailable", cause };
    // One span that is too large says nothing about the size of later batches.
    this.mostSpans = Number.POSITIVE_INFINITY;
    return { is: "refused", cause, status };
  }

  /** The exporter gives up after six tries, so it is started again for as long as `--timeout` allows. */
  private async withRetries(spans: PlannedSpan[], lane: Lane, signal: AbortSignal): Promise<Answer> {
    const allowance = new Allowance(this.destination.timeoutMs);
    const ended = new AbortController();
    const end = () => ended.abort();
    for (const reason of [signal, allowance.expired]) reason.addEventListener("abort", end);
    try {
      for (;;) {
        const timeoutMs = Math.max(1, allowance.remainingMs);
        const answer = await (this.thread?.isReady
          ? this.thread.send(this.lanes.indexOf(lane), spans, timeoutMs, ended.signal)
          : lane.send(spans, timeoutMs, ended.signal));
        const pauseMs = Math.max(PAUSE_MS, answer.is === "reply" ? retryAfterMs(answer.reply) : 0);
        if (!mayRetry(answer) || pauseMs + PAUSE_MS > allowance.remainingMs) return answer;
        await sleep(pauseMs, undefined, { signal: ended.signal }).catch(() => {});
        if (ended.signal.aborted) return answer;
      }
    } finally {
      allowance.end();
      signal.removeEventListener("abort", end);
    }
  }
}
