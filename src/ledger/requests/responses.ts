import type { ItemRole } from "../../model/item-events.ts";
import type { MissingUsage, Request, Settings } from "../../model/request.ts";
import type { Source, Time } from "../../model/source.ts";
import type { ToolCall } from "../../model/tool-call.ts";
import type { Usage } from "../../model/usage.ts";
import { type Draft, touch } from "../turns/turns.ts";

export const NO_CALLS: readonly ToolCall[] = [];

/** The latest request, and what has been seen of its response. */
export interface Response {
  readonly request: Request;
  draft: Draft;
  hasOutput: boolean;
  hasMessage: boolean;
  hasCall: boolean;
  hasResult: boolean;
  /** Up to Codex 0.58 the count is written first and the items after it. */
  countFirst: boolean;
  /** The model's next item begins another response. */
  over: boolean;
  /** A repeated count has stood where this response's own count belongs. */
  echoed: boolean;
  /** No usage that comes later can be this response's. */
  closed: boolean;
  /** Nothing but counts has followed the response. */
  latest: boolean;
}

/**
 * Pairs what the model wrote with the usage that paid for it, in either order. A request exists from its first trace,
 * so one whose usage never comes is left as an unrecorded request.
 */
export class Responses {
  last: Response | null = null;
  settings: Settings = { model: null, effort: null, serviceTier: null };
  contextTokens: number | null = null;
  /** The earliest time at which the next request can have been sent. */
  readyAt: Time = null;

  constructor(private readonly onBegin: (request: Request) => void) {}

  /** Whether a response that looks whole is waiting for its usage. */
  get awaitsUsage(): boolean {
    const response = this.unpaid();
    return response !== null && (response.hasMessage || response.hasCall);
  }

  begin(draft: Draft, source: Source, at: Time): Response {
    this.explain("no-usage");
    const startedAt = at === null ? null : Math.min(this.readyAt ?? at, at);
    const request: Request = {
      phase: "sample",
      settings: this.settings,
      usage: null,
      missing: "unfinished",
      estimatedInput: this.contextTokens,
      responseId: null,
      source,
      startedAt,
      endedAt: at,
      timing: at === null ? "unknown" : "inferred",
      toolCalls: NO_CALLS,
    };
    draft.turn.requests.push(request);
    this.onBegin(request);
    this.last = {
      request,
      draft,
      hasOutput: false,
      hasMessage: false,
      hasCall: false,
      hasResult: false,
      countFirst: false,
      over: false,
      echoed: false,
      closed: false,
      latest: true,
    };
    return this.last;
  }

  /** The response that the model's next item would belong to. */
  get streaming(): Response | null {
    return this.last && !this.last.over ? this.last : null;
  }

  output(response: Response, role: ItemRole, at: Time): void {
    response.hasOutput = true;
    response.hasMessage ||= role === "answer";
    response.hasCall ||= role === "call";
    response.draft.answered = role === "answer";
    if (!response.countFirst) this.extend(response, at);
  }

  result(at: Time): void {
    this.readyAt = at;
    const response = this.last;
    if (!response) return;
    this.explain("no-usage");
    response.hasResult = true;
    response.latest = false;
    // Older versions write call, result, call, result for one response, and announce each request instead.
    response.over ||= response.draft.marked;
  }

  /** A message for the model. One that arrives in mid-stream cuts the response short. */
  input(at: Time): void {
    this.readyAt = at;
    if (!this.last) return;
    this.explain(this.last.draft.marked && this.last.draft.open ? "cut-short" : "no-usage");
    this.last.over = true;
    this.last.latest = false;
  }

  /** The first repeated count after a response may still be followed by the real one. A second may not. */
  echo(): void {
    const response = this.unpaid();
    if (!response?.hasOutput) return;
    response.closed = response.over;
    response.over = true;
    response.echoed = true;
  }

  /** Another request is being prepared, or another turn has begun. */
  close(at: Time): void {
    this.readyAt = at;
    if (!this.last) return;
    this.last.over = true;
    this.last.closed = true;
    this.last.latest = false;
  }

  /** Gives the reason why the latest request has no usage, unless it has usage or a reason. */
  explain(reason: MissingUsage): void {
    if (this.last?.request.missing === "unfinished") this.last.request.missing = reason;
  }

  /** The latest response, if usage that comes now would be its own. */
  unpaid(): Response | null {
    return this.last && !this.last.closed && !this.last.request.usage ? this.last : null;
  }

  pay(response: Response, usage: Usage, source: Source, at: Time): void {
    const { request } = response;
    const total = usage.input + usage.output;
    request.usage = usage.total === total ? usage : { ...usage, total };
    request.missing = null;
    request.estimatedInput = null;
    request.source = source;
    response.countFirst = !response.hasOutput && !response.draft.marked;
    response.over = !response.countFirst;
    // From Codex 0.133 the count waits for the tools, and its time is not the end of sampling.
    if (!response.hasResult) this.extend(response, at);
    this.readyAt = at;
  }

  private extend({ request, draft }: Response, at: Time): void {
    if (at === null) return;
    request.endedAt = at;
    request.startedAt ??= at;
    this.readyAt = at;
    touch(draft, at);
  }
}
