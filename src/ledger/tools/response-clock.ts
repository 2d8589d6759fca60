import type { Request } from "../../model/request.ts";
import type { Time } from "../../model/source.ts";
import type { ToolCall } from "../../model/tool-call.ts";
import { type CallEvidence, timesOf } from "./timing.ts";

type OwnEvidence = Omit<CallEvidence, "calledAt" | "othersEndedAt" | "writableAt">;

/** Times the calls of one response. They share a queue, and their results are written one after another. */
export class ResponseClock {
  /** When the model wrote its latest item. */
  private itemAt: Time = null;
  private usageAt: Time = null;
  private resultAt: Time = null;
  private answered: ToolCall | null = null;
  private othersEndedAt: Time = null;

  /** `usageFirst`: up to Codex 0.58 the `token_count` comes first, and the items only when all tools have ended. */
  constructor(
    readonly request: Request,
    private readonly usageFirst: boolean,
  ) {}

  /** When a call whose line has this time was made. */
  calledAt(at: Time): Time {
    return this.usageFirst ? this.request.endedAt : at;
  }

  /** A hosted tool leaves a line only when it is done, so it is taken to have begun with the end of the item before. */
  hostedStartedAt(at: Time): Time {
    return this.usageFirst ? this.request.endedAt : (this.itemAt ?? this.request.startedAt ?? at);
  }

  sawItem(at: Time): void {
    this.itemAt = at;
  }

  sawUsage(at: Time): void {
    this.usageAt = at;
  }

  /** For a result whose call is not in the file. */
  sawResult(at: Time): void {
    this.resultAt = this.othersEndedAt = at;
  }

  /** Sets the times of a call whose result has come. */
  time(call: ToolCall, own: OwnEvidence): void {
    const { detail, resultAt, finishedAt, ranMs, failure, approver } = own;
    if (this.usageFirst) this.placeInBatch(call, resultAt, ranMs);
    const calledAt = call.calledAt ?? resultAt;
    // The usage marks the end of the response, but an interrupt writes it too, and that must not hide an approval.
    const responseEndedAt = this.usageFirst
      ? 0
      : Math.max(this.itemAt ?? 0, detail.approval === "asked" ? 0 : (this.usageAt ?? 0));
    const writableAt = Math.max(this.resultAt ?? 0, responseEndedAt);
    const { othersEndedAt } = this;
    const evidence = { detail, calledAt, resultAt, finishedAt, ranMs, failure, othersEndedAt, writableAt, approver };
    Object.assign(call, timesOf(evidence));
    this.resultAt = resultAt;
    this.answered = call;
    this.othersEndedAt = Math.max(this.othersEndedAt ?? 0, call.endedAt ?? 0);
  }

  private placeInBatch(call: ToolCall, resultAt: number, ranMs: number | null): void {
    const { request, answered } = this;
    // What looked like a wait before the first call may be the time that this one took.
    if (answered?.waitedMs && answered.endedAt !== null) {
      const endedAt = answered.endedAt - answered.waitedMs;
      Object.assign(answered, { startedAt: answered.calledAt, endedAt, waitedMs: null, waitedForPerson: false });
      this.othersEndedAt = endedAt;
    }
    // Codex 0.40 runs a tool before it writes even the `token_count`, so only the tool's own duration parts the two.
    if (ranMs === null || request.startedAt === null || request.endedAt === null) return;
    request.endedAt = Math.max(request.startedAt, Math.min(request.endedAt, resultAt - ranMs));
    call.calledAt = request.endedAt;
  }
}
