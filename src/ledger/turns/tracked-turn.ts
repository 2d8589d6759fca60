import type { ContextSize } from "../../model/context-window.ts";
import type { Body, TurnError } from "../../model/events.ts";
import type { ItemRole, Sender } from "../../model/item-events.ts";
import { GENERAL_LIMIT, type RateLimits } from "../../model/limits.ts";
import type { NoticeContent } from "../../model/notice.ts";
import type { Request } from "../../model/request.ts";
import type { Time } from "../../model/source.ts";
import { NO_ANSWER_ERROR, type Turn, type TurnTrigger, USAGE_LIMIT_ERROR } from "../../model/turn.ts";
import { type Moment, msSince } from "../moment.ts";

/**
 * From Codex 0.101, `task_started` and `task_complete` record where a turn begins and ends. Before that only the prompt
 * shows the beginning, and nothing shows the end.
 */
type Bounds = "recorded" | "inferred";

/** `reviewing` lasts from `entered_review_mode` to `exited_review_mode`. */
type Stage = { is: "running" } | { is: "reviewing" } | { is: "ended"; position: number; inReview: boolean };

/** Writing the lines can make the two clocks differ by a few seconds. */
const SHORTEST_SLEEP_MS = 10_000;

const RUNNING: Stage = { is: "running" };
const REVIEWING: Stage = { is: "reviewing" };
const NONE: readonly never[] = [];

/** A turn, with what the ledger must remember about it while it reads on. */
export class TrackedTurn {
  readonly turn: Turn;
  private bounds: Bounds = "inferred";
  private stage = RUNNING;
  /** Whether a `turn_context` has shown that Codex began to build a request for the turn. */
  private prepared = false;
  private lastWritten: ItemRole | null = null;
  private hasRecordedTrigger = false;
  private sentOnByHook = false;
  private lastError: TurnError | null = null;
  private wasRefusedByLimit = false;

  /** `ordinal` is that of the turn's `task_started`, in files that number their lines. */
  constructor(
    readonly began: Moment,
    kind: Turn["kind"],
    readonly ordinal: number | null,
    private readonly prompter: TurnTrigger,
  ) {
    this.turn = {
      index: 0,
      id: null,
      kind,
      trigger: null,
      status: "unfinished",
      settled: false,
      error: null,
      errorInferred: false,
      rolledBack: false,
      imported: false,
      realtime: false,
      realtimeChanges: [],
      source: began.source,
      endSource: null,
      startedAt: began.at,
      promptedAt: null,
      promptSource: null,
      endedAt: began.at,
      sleptMs: 0,
      prompt: null,
      steering: NONE,
      hookPrompts: NONE,
      planMode: false,
      answer: null,
      requests: [],
      compactions: [],
      newWindows: NONE,
      context: null,
      limits: null,
      delegateTurnId: null,
      delegateTokens: null,
      origin: null,
      notices: [],
      noticeCoverage: "none",
    };
  }

  get hasStartRecord(): boolean {
    return this.bounds === "recorded";
  }

  get isOpen(): boolean {
    return this.stage.is !== "ended";
  }

  get isCompleted(): boolean {
    return !this.isOpen && this.turn.status === "completed";
  }

  /** The error that it failed with, or that stands before its end. */
  get error(): TurnError | null {
    return this.lastError;
  }

  get isReviewing(): boolean {
    return this.stage.is === "reviewing";
  }

  get isPrepared(): boolean {
    return this.prepared;
  }

  /** Whether the last thing that the model wrote was a message. */
  get isAnswered(): boolean {
    return this.lastWritten === "answer";
  }

  /** A review that runs in a thread of its own. What this file shows of it is the reviewer's work, passed on. */
  get isDelegated(): boolean {
    return this.turn.kind === "review" && !this.prepared;
  }

  /** True for a turn that has been neither prompted nor prepared, in which only a compaction can have run. */
  get isUnprompted(): boolean {
    return !this.prepared && this.turn.prompt === null && this.turn.kind === "prompt" && !this.isAtWork;
  }

  /** Whether a stop hook has kept the turn from ending, and the user has not spoken since. */
  get isSentOnByHook(): boolean {
    return this.sentOnByHook;
  }

  /** Whether something is known to have begun the turn, with or without a prompt, and the model has taken it up. */
  private get isAtWork(): boolean {
    return this.turn.trigger !== null && this.hasSampled;
  }

  private get hasSampled(): boolean {
    return this.turn.requests.some(({ phase }) => phase === "sample");
  }

  /** Whether it has got so far that its settings are fixed. */
  get isUnderWay(): boolean {
    return this.isOpen && (this.turn.prompt !== null || this.turn.requests.length > 0);
  }

  /** A migration ends a `/review` turn before the reviewer has begun, and gives the rest of it a turn of its own. */
  get isHalfAReview(): boolean {
    const { stage, turn } = this;
    return stage.is === "ended" && stage.inReview && turn.status === "completed" && turn.prompt === null;
  }

  /** Whether it stands for turns that a migration removed. */
  get isRemoved(): boolean {
    return this.turn.rolledBack && this.turn.requests[0]?.onlyInTotal === "migration";
  }

  get hasCompacted(): boolean {
    return this.turn.compactions.length > 0 || this.turn.newWindows.length > 0;
  }

  /** The position of the event that ended the turn. */
  get endPosition(): number {
    return this.stage.is === "ended" ? this.stage.position : Number.POSITIVE_INFINITY;
  }

  start({ planMode, imported, trigger }: Body<"turn-started">): void {
    this.bounds = "recorded";
    this.turn.planMode = planMode;
    this.turn.imported = imported;
    if (trigger === null || this.turn.kind === "review") return;
    this.turn.trigger = trigger;
    this.hasRecordedTrigger = true;
  }

  /** Takes the sign that a command such as `/compact` or `/review` began the turn. */
  beginsWithCommand(): void {
    this.turn.trigger ??= this.prompter;
  }

  enterReview(): void {
    this.beginsWithCommand();
    this.turn.kind = "review";
    this.turn.status = "unfinished";
    this.turn.settled = false;
    this.stage = REVIEWING;
  }

  exitReview(): void {
    if (this.isOpen) this.stage = RUNNING;
  }

  prepare(): void {
    // After an install, Codex writes the `turn_context` again whether or not it goes on to sample.
    this.prepared ||= !this.hasCompacted;
  }

  /** Gives whether this is the turn's first prompt. A later one steers the turn. */
  addPrompt(text: string, { at, source }: Moment, trigger: TurnTrigger | null = null): boolean {
    const { turn } = this;
    // In a turn that a goal or an agent began, even the first prompt can come when the model is at work.
    const isFirst = turn.prompt === null && !this.isAtWork;
    this.sentOnByHook = false;
    if (isFirst) {
      turn.prompt = text;
      turn.promptedAt = at;
      turn.promptSource = source;
      if (!this.hasRecordedTrigger) turn.trigger = trigger ?? this.prompter;
      if (turn.kind === "compact") turn.kind = "prompt";
    } else {
      turn.steering = [...turn.steering, text];
    }
    this.goOn();
    this.lastUntil(at);
    return isFirst;
  }

  /** Takes a message for the model that is no prompt, but can begin the turn or keep it going as one does. */
  addMessage(sender: Sender, { source }: Moment): void {
    const { turn } = this;
    if (!this.isOpen) return;
    if (sender === "hook") {
      turn.hookPrompts = [...turn.hookPrompts, source];
      this.sentOnByHook = true;
    } else if (!this.hasRecordedTrigger && turn.prompt === null && !this.hasSampled) {
      // Messages from agents wait in a queue, and are delivered with whatever begins the next turn.
      turn.trigger = sender === "goal" ? sender : (turn.trigger ?? sender);
    }
  }

  /** A command that the user ran with `!`. It asks nothing of the model, but it is all that some turns hold. */
  addShellCommand(text: string, { source }: Moment): void {
    const { turn } = this;
    if (!this.isOpen || (!this.hasStartRecord && turn.status !== "unfinished")) return;
    if (this.isUnderWay) turn.steering = [...turn.steering, text];
    else [turn.prompt, turn.promptSource] = [text, source];
    this.beginsWithCommand();
  }

  /** Something was added to the turn, so whatever looked like its end was not. */
  goOn(): void {
    if (this.isOpen) this.turn.settled = false;
  }

  /** The model wrote an item. Where nothing records a turn's end, it is completed once the model has answered. */
  wrote(role: ItemRole): void {
    this.lastWritten = role;
    this.lastError = null;
    this.wasRefusedByLimit = false;
    if (this.hasStartRecord || !this.isOpen) return;
    this.turn.status = this.isAnswered ? "completed" : "unfinished";
    this.goOn();
  }

  /** A response has both its items and its usage. If it was an answer, that may be all the end that the turn gets. */
  responseCompleted(): void {
    if (!this.hasStartRecord && this.isAnswered) this.turn.settled = true;
  }

  seeContext(size: ContextSize | null): void {
    this.turn.context = size ?? this.turn.context;
  }

  seeReviewersTotal(tokens: number): void {
    this.turn.delegateTokens = tokens;
  }

  seeLimits(limits: RateLimits | null): void {
    this.wasRefusedByLimit = false;
    if (limits?.windows.length) this.turn.limits = limits;
  }

  /** An estimate that follows a finished turn is that of a rollback, and says nothing about the turn. */
  seeEstimate(size: ContextSize): void {
    if (!this.turn.settled) this.seeContext(size);
  }

  /** A rollout holds only some notices, so this one does not show that there were no others. */
  addNotice(content: NoticeContent, threadId: string, request: Request | null, { source, at }: Moment): void {
    const { turn } = this;
    const unknown = { firstTextAt: null, dropped: null, response: { id: null, usage: null } };
    turn.notices.push({ ...content, ...unknown, threadId, turnId: turn.id, source, at, request });
    turn.noticeCoverage = "partial";
  }

  /** Takes an error that no end record carries. Without `task_started` none follows, and the error is the end. */
  seeError(error: TurnError, { source }: Moment): void {
    if (!this.isOpen) return;
    this.lastError = error;
    this.turn.error = error.name;
    if (this.hasStartRecord) return;
    this.turn.status = "failed";
    this.turn.endSource = source;
  }

  /**
   * Takes the rate limits of a `token_count` that paid for nothing. When the usage limit refuses a request, Codex writes
   * such a line with what the refusal said: a window that is used up or, from 0.140, a limit without windows.
   */
  seeUnpaidLimits(limits: RateLimits | null): void {
    const isUsedUp = limits?.windows.some(({ usedPercent }) => usedPercent >= 100) ?? false;
    this.wasRefusedByLimit = isUsedUp || (limits?.windows.length === 0 && limits.limitId !== GENERAL_LIMIT);
  }

  /** Takes the turn's end record. */
  conclude({ status, answered, error, awakeMs }: Body<"turn-ended">, now: Moment): void {
    const { turn } = this;
    const lostMs =
      awakeMs === null || !this.hasStartRecord || this.isDelegated ? 0 : (msSince(this.began.at, now) ?? 0) - awakeMs;
    turn.sleptMs = lostMs >= SHORTEST_SLEEP_MS ? lostMs : 0;
    const mayHaveFailed = status === "completed" && !answered;
    const recorded = mayHaveFailed ? this.lastError : error;
    this.lastError = recorded ?? (mayHaveFailed ? this.unrecordedError() : null);
    turn.status = this.lastError ? "failed" : status;
    turn.error = this.lastError?.name ?? null;
    turn.errorInferred = this.lastError !== recorded;
    turn.endSource = now.source;
  }

  /** Before 0.145 a turn that fails ends like any other, but while the model still owes a response. */
  private unrecordedError(): TurnError | null {
    const { turn } = this;
    if (!this.hasStartRecord || this.isDelegated || turn.imported || this.isAnswered) return null;
    if (this.wasRefusedByLimit && (turn.promptedAt !== null || this.hasSampled || !this.hasCompacted))
      return { name: USAGE_LIMIT_ERROR, compaction: null };
    const wasAsked = turn.promptedAt !== null || (this.prepared && turn.trigger !== null && turn.prompt === null);
    const last = turn.requests.findLast(({ phase }) => phase === "sample");
    // A response that is paid for and calls no tool ends a turn, even if it says nothing.
    const isOwed = last ? this.lastWritten === "call" || !last.usage : wasAsked;
    return isOwed ? { name: NO_ANSWER_ERROR, compaction: null } : null;
  }

  /** Until it ends, a turn lasts as long as its latest activity. */
  lastUntil(at: Time): void {
    if (this.isOpen && at !== null) this.turn.endedAt = Math.max(at, this.turn.endedAt ?? at);
  }

  end({ position }: Moment): void {
    this.stage = { is: "ended", position, inReview: this.isReviewing };
    this.turn.settled = true;
  }
}
