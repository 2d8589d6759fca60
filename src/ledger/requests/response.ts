import type { ItemRole } from "../../model/item-events.ts";
import type { MissingUsage, OnlyInTotal, Request } from "../../model/request.ts";
import type { Time } from "../../model/source.ts";
import type { Usage } from "../../model/usage.ts";
import type { Moment } from "../moment.ts";
import type { TrackedTurn } from "../turns/tracked-turn.ts";

/** What can still be added to a response. */
type Stage =
  /** Items, and then its usage. */
  | "streaming"
  /** Items only. Up to Codex 0.58 the `token_count` stands before the items that it paid for. */
  | "usage-first"
  /** Usage only. The model's next item begins another response. */
  | "awaiting-usage"
  /** A repeated `token_count` stood where its own belongs. Its own may still follow, but no `token_usage_record`. */
  | "dropped"
  | "over";

/** The furthest that the model got. A response with a message or a call looks whole. */
type Output = "nothing" | "reasoning" | "message" | "call";

/** What stands after the response, apart from `token_count` lines. A tool's result outranks the rest. */
type Sequel = "nothing" | "other" | "result";

/** A request, and what has been seen of the model's response to it. */
export class Response {
  private stage: Stage = "streaming";
  private output: Output = "nothing";
  private sequel: Sequel = "nothing";

  /** `contextBefore` is the size of the context when the request was sent, if that is known. */
  constructor(
    readonly request: Request,
    private holder: TrackedTurn,
    readonly contextBefore: number | null,
  ) {}

  get turn(): TrackedTurn {
    return this.holder;
  }

  get takesItems(): boolean {
    return this.stage === "streaming" || this.stage === "usage-first";
  }

  get takesUsage(): boolean {
    return this.stage === "streaming" || this.stage === "awaiting-usage" || this.stage === "dropped";
  }

  /** Whether the model is writing something that no tool has been started for. */
  get isMidStream(): boolean {
    return this.stage === "streaming" && this.hasOutput && !this.hasCall;
  }

  get isUsageFirst(): boolean {
    return this.stage === "usage-first";
  }

  get wasDropped(): boolean {
    return this.stage === "dropped";
  }

  get hasOutput(): boolean {
    return this.output !== "nothing";
  }

  get looksWhole(): boolean {
    return this.output === "message" || this.output === "call";
  }

  get hasCall(): boolean {
    return this.output === "call";
  }

  get hasResult(): boolean {
    return this.sequel === "result";
  }

  /** Whether nothing but `token_count` lines has followed it. */
  get isLastWord(): boolean {
    return this.sequel === "nothing";
  }

  add(role: ItemRole): void {
    if (role === "call") this.output = "call";
    else if (role === "answer" && !this.hasCall) this.output = "message";
    else if (!this.hasOutput) this.output = "reasoning";
    this.holder.wrote(role);
  }

  pay(usage: Usage, { source }: Moment): void {
    this.setUsage(usage);
    this.request.source = source;
    this.stage = this.hasOutput || this.holder.hasStartRecord ? "over" : "usage-first";
  }

  payFromTotal(usage: Usage, cause: OnlyInTotal): this {
    this.setUsage(usage);
    this.request.onlyInTotal = cause;
    this.stage = "over";
    return this;
  }

  /** The provider has reported no usage for it. */
  goUnpaid(): void {
    this.explain("no-usage");
    this.stage = "over";
  }

  /** The usage that it was paid has turned out to be an earlier request's. */
  refund(): void {
    const { request } = this;
    request.estimatedInput = request.usage?.total ?? null;
    request.usage = null;
    request.missing = "no-usage";
  }

  /** Gives the reason why the request has no usage, unless it has usage or a reason. */
  explain(reason: MissingUsage): void {
    if (this.request.missing === "unfinished") this.request.missing = reason;
  }

  resultFollowed(): void {
    this.explain("no-usage");
    this.sequel = "result";
    // Without `task_started`, Codex writes call, result, call, result for one response.
    if (this.holder.hasStartRecord) this.endItems();
  }

  /** A message for the model followed. One that arrives in mid-stream cuts the response short. */
  inputFollowed(): void {
    this.explain(this.holder.hasStartRecord && this.holder.isOpen ? "cut-short" : "no-usage");
    if (this.isLastWord) this.sequel = "other";
    this.endItems();
  }

  /** A repeated `token_count` followed. After the first, the response's own may still come. After a second it cannot. */
  repeatFollowed(): void {
    if (this.takesUsage && this.hasOutput) this.stage = this.stage === "streaming" ? "dropped" : "over";
  }

  /** Another request is being prepared, or another turn has begun. */
  close(): void {
    if (this.isLastWord) this.sequel = "other";
    this.stage = "over";
  }

  lastUntil(at: Time): void {
    if (at === null) return;
    this.request.startedAt ??= at;
    this.request.endedAt = Math.max(at, this.request.startedAt);
    this.holder.lastUntil(at);
  }

  /** Moves the request, and any compaction that it made, to another turn. */
  moveTo(holder: TrackedTurn): void {
    const { request } = this;
    const [from, to] = [this.holder.turn, holder.turn];
    if (from === to) return;
    this.holder = holder;
    if (request.startedAt !== null && request.endedAt !== null && to.startedAt !== null)
      request.startedAt = Math.min(request.endedAt, Math.max(request.startedAt, to.startedAt));
    from.requests = from.requests.filter((other) => other !== request);
    to.requests = [...to.requests, request].sort((a, b) => a.source.line - b.source.line);
    to.compactions.push(...from.compactions.filter((compaction) => compaction.request === request));
    from.compactions = from.compactions.filter((compaction) => compaction.request !== request);
  }

  private setUsage(usage: Usage): void {
    this.request.usage = usage;
    this.request.missing = null;
    this.request.estimatedInput = null;
  }

  private endItems(): void {
    if (this.stage === "streaming") this.stage = "awaiting-usage";
    else if (this.stage === "usage-first") this.stage = "over";
  }
}
