import type { Body } from "../../model/events.ts";
import type { ItemRole } from "../../model/item-events.ts";
import { type Request, unrecordedRequest } from "../../model/request.ts";
import type { Time } from "../../model/source.ts";
import { hasParts, sameUsage, type Usage } from "../../model/usage.ts";
import type { Moment } from "../moment.ts";
import type { TrackedTurn } from "../turns/tracked-turn.ts";
import { RequestClock } from "./clock.ts";
import { Response } from "./response.ts";
import type { RequestSettings } from "./settings.ts";

/** A response that a `token_count` paid for, and the time of that line. */
interface Payment {
  response: Response;
  at: Time;
}

/**
 * Pairs what the model wrote with the usage that paid for it, in either order. A request exists from its first trace,
 * so one whose usage never comes is left as an unrecorded request.
 */
export class Requests {
  readonly clock = new RequestClock();
  private newest: Response | null = null;
  private payment: Payment | null = null;
  private context: number | null = null;
  private lastResultAt: Time = null;

  constructor(
    private readonly settings: RequestSettings,
    private readonly onRequest: (request: Request) => void,
  ) {}

  get latest(): Response | null {
    return this.newest;
  }

  get lastPayment(): Payment | null {
    return this.payment;
  }

  /** The size of the context, by the latest usage or estimate. */
  get contextTokens(): number | null {
    return this.context;
  }

  /** The time of the latest tool result, until the next request is prepared. */
  get resultAt(): Time {
    return this.lastResultAt;
  }

  /** Whether a response that looks whole is waiting for its usage. */
  get awaitsUsage(): boolean {
    return this.unpaid?.looksWhole ?? false;
  }

  private get unpaid(): Response | null {
    return this.newest?.takesUsage ? this.newest : null;
  }

  private get streaming(): Response | null {
    return this.newest?.takesItems ? this.newest : null;
  }

  begin(tracked: TrackedTurn, { source, at }: Moment): Response {
    this.newest?.explain("no-usage");
    const request = unrecordedRequest(this.settings.inTurn(tracked), "unfinished", this.context, source);
    request.startedAt = this.clock.startRequest(at);
    request.endedAt = at;
    request.causedByHook = tracked.isSentOnByHook;
    if (at !== null) request.timing = "inferred";
    tracked.turn.requests.push(request);
    tracked.goOn();
    this.newest = new Response(request, tracked, this.context);
    this.onRequest(request);
    return this.newest;
  }

  /** Adds a request of which the file has kept nothing, not even its place among the others. */
  addRemoved(tracked: TrackedTurn): Response {
    const request = unrecordedRequest(this.settings.inTurn(tracked), "no-usage", null, tracked.turn.source);
    tracked.turn.requests.unshift(request);
    return new Response(request, tracked, null);
  }

  /** The model wrote an item. Gives the response that it is part of. */
  output(role: ItemRole, tracked: TrackedTurn, now: Moment): Response {
    const response = this.streaming ?? this.begin(tracked, now);
    response.add(role);
    if (!response.isUsageFirst) this.extend(response, now.at);
    return response;
  }

  /** Versions that write a response's items only after its usage show its reasoning while it streams. */
  progress(tracked: TrackedTurn, now: Moment): void {
    if (tracked.hasStartRecord || tracked.isDelegated || this.streaming?.isUsageFirst === false) return;
    this.lastResultAt = null;
    this.begin(tracked, now);
  }

  /** The response that a SafetyBuffering notice came in. It can ride on the event that completes a response. */
  noticed(tracked: TrackedTurn, now: Moment): Response | null {
    const completed = this.newest?.isLastWord && this.newest.turn === tracked ? this.newest : null;
    return this.streaming ?? completed ?? (tracked.isOpen ? this.begin(tracked, now) : null);
  }

  toolResult({ at }: Moment): void {
    this.clock.ask(at);
    this.lastResultAt = at;
    this.newest?.resultFollowed();
    this.newest?.turn.lastUntil(at);
  }

  /** A message was added for the model to read. */
  input({ at }: Moment): void {
    this.clock.busyUntil(at);
    this.newest?.inputFollowed();
  }

  prompt(tracked: TrackedTurn, now: Moment): void {
    this.input(now);
    if (tracked !== this.newest?.turn) this.close(now);
    this.clock.ask(now.at);
  }

  /** Codex is building another request, so the one before it has got all the usage that it will get. */
  prepareNext(now: Moment): void {
    // Without `task_started`, a `turn_context` opens every request, and so marks where a dropped stream gave up.
    if (this.newest?.isMidStream && !this.newest.turn.hasStartRecord) this.newest.lastUntil(now.at);
    this.newest?.explain("no-usage");
    this.close(now);
    this.lastResultAt = null;
  }

  turnStarted(now: Moment): void {
    this.close(now);
    this.clock.stopAsking();
  }

  turnEnded(tracked: TrackedTurn, now: Moment): void {
    if (tracked.turn.status !== "interrupted") {
      this.newest?.explain("no-usage");
      return;
    }
    // While a response waits for its `token_count`, Codex has not sent the next request.
    const waits = this.unpaid?.hasCall && this.unpaid.turn === tracked && tracked.hasStartRecord;
    if (!waits && !tracked.isDelegated && this.clock.findsRequestInFlight(now)) this.begin(tracked, now);
    const response = this.newest;
    if (response?.turn === tracked && response.request.missing && !response.hasResult)
      response.request.missing = "interrupted";
  }

  /** Nothing that comes later belongs to the latest response. */
  close({ at }: Moment): void {
    this.clock.busyUntil(at);
    this.newest?.close();
  }

  /** A `token_count` said nothing new. `lastTokens` is null if it held no usage at all. */
  repeated(lastTokens: number | null, current: TrackedTurn | undefined, now: Moment): void {
    if (this.newest?.isMidStream) this.extend(this.newest, now.at);
    else if (!this.streaming && this.clock.hasStalled(now)) this.endSilence(current, now);
    this.newest?.repeatFollowed();
    this.context ??= lastTokens;
  }

  seeContext(tokens: number): void {
    this.context = tokens;
  }

  /** Takes usage that only a `token_count` gives. */
  payByCount(usage: Usage, tracked: TrackedTurn, now: Moment): Response {
    const response = this.unpaid ?? this.beginAtUsage(tracked, now);
    // What was still streaming when a turn completed is another writer's response.
    if (response.turn.isCompleted) response.moveTo(tracked);
    this.pay(response, usage, now);
    this.payment = { response, at: now.at };
    if (response.hasOutput) response.turn.responseCompleted();
    return response;
  }

  /** If the `token_count` just before a `token_usage_record` already gave its usage, names that request and says so. */
  matchRecord({ responseId }: Body<"usage-record">, usage: Usage): boolean {
    const request = this.newest?.isLastWord ? this.newest.request : null;
    if (!request?.usage || request.responseId !== null || !sameUsage(request.usage, usage)) return false;
    request.responseId = responseId;
    return true;
  }

  /** Takes a `token_usage_record`, which names its turn. A proxy fills in zeros where it was given no usage. */
  payByRecord({ responseId, model }: Body<"usage-record">, usage: Usage, tracked: TrackedTurn, now: Moment): Response {
    const { unpaid } = this;
    const fits = unpaid && !unpaid.wasDropped && (tracked.isOpen || unpaid.turn === tracked);
    const response = fits ? unpaid : this.begin(tracked, now);
    const { request } = response;
    response.moveTo(tracked);
    this.pay(response, usage, now);
    request.responseId = responseId;
    // A compaction before a change of model goes to the old model, although its record names the new one.
    const { settings } = request;
    if (model !== null && model !== settings.model && (tracked.isPrepared || settings.model === null))
      request.settings = { ...settings, model };
    if (response.hasOutput && request.usage) this.context = usage.total;
    return response;
  }

  /** Begins a request whose usage is its first trace. If only a long silence lies before that, its start is unknown. */
  private beginAtUsage(tracked: TrackedTurn, now: Moment): Response {
    const followsSilence =
      this.clock.readyAt === this.payment?.at && !this.clock.isAsking && this.clock.hasStalled(now);
    if (followsSilence) this.clock.busyUntil(now.at);
    const response = this.begin(tracked, now);
    if (followsSilence) response.request.timing = "unknown";
    return response;
  }

  private pay(response: Response, usage: Usage, now: Moment): void {
    if (hasParts(usage)) response.pay(usage, now);
    else response.goUnpaid();
    // From Codex 0.133 the `token_count` waits for the tools, so its time is not the end of the response.
    if (!response.hasResult) response.lastUntil(now.at);
    this.clock.busyUntil(now.at);
  }

  /** The next request starts after a long silence. If the model had been asked something, a stream stalled in it. */
  private endSilence(current: TrackedTurn | undefined, now: Moment): void {
    if (this.clock.isAsking && current?.isOpen && !current.isDelegated && !this.unpaid?.hasCall) {
      const stalled = this.begin(current, now);
      stalled.lastUntil(now.at);
      stalled.goUnpaid();
      stalled.close();
      this.clock.ask(now.at);
    }
    this.clock.busyUntil(now.at);
  }

  private extend(response: Response, at: Time): void {
    response.lastUntil(at);
    if (at !== null) this.clock.busyUntil(at);
  }
}
