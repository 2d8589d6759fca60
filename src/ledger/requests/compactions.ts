import type { Body } from "../../model/events.ts";
import type { Compaction, Install, Request } from "../../model/request.ts";
import type { Time } from "../../model/source.ts";
import { type Moment, msSince } from "../moment.ts";
import type { TrackedTurn } from "../turns/tracked-turn.ts";
import type { Turns } from "../turns/turns.ts";
import type { Requests } from "./requests.ts";
import type { Response } from "./response.ts";

/** A line is stamped when it is written, a little after the thing that it reports. */
const CLOCK_SLACK_MS = 50;

/** A local compaction's record follows its `token_count` within this time. */
const RECORD_DELAY_MS = 500;

/** The latest response when a state was entered. The state ends with the next one, unless that can be another writer's. */
type After = Response | null | "any";

/** How far the latest compaction has got. */
type State =
  | { is: "idle" }
  /** Up to Codex 0.98, its estimate of the new context stands just before the `compacted` record. Later it follows. */
  | { is: "estimated"; after: After; tokens: number; contextBefore: number | null }
  | { is: "installing"; after: After; request: Request | null; install: Install; readyAt: Time };

const IDLE: State = { is: "idle" };

/** Keeps the request that made a summary apart from the install that put it to use. */
export class Compactions {
  private lastState = IDLE;

  constructor(
    private readonly turns: Turns,
    private readonly requests: Requests,
  ) {}

  get isInstalling(): boolean {
    return this.state.is === "installing";
  }

  private get state(): State {
    const state = this.lastState;
    return state.is !== "idle" && (state.after === "any" || state.after === this.requests.latest) ? state : IDLE;
  }

  /** Marks a request as a compaction that is not, or not yet, installed. */
  attempt({ request, turn: { turn } }: Response, contextBefore = this.requests.contextTokens): Compaction {
    request.phase = "compact";
    if (!request.usage) request.missing = "compaction";
    const known = turn.compactions.find((compaction) => compaction.request === request);
    const compaction = known ?? { request, install: null, method: null, error: null, contextBefore, sent: null };
    if (!known) turn.compactions.push(compaction);
    return compaction;
  }

  /** A remote compaction never enters the running total, so a request that does was a sample after all. */
  withdraw(request: Request, { turn }: TrackedTurn): void {
    if (request.phase === "sample") return;
    request.phase = "sample";
    turn.compactions = turn.compactions.filter((compaction) => compaction.request !== request);
  }

  /** Takes a `compacted` record. If no response made its summary, the request that did is unrecorded. */
  install(event: Body<"compacted">, now: Moment): void {
    const { state } = this;
    const summarising = this.summarising(event, now);
    const tracked = turnOfCompaction(this.turns, summarising, this.requests.clock.readyAt, now);
    const response = summarising ?? this.requests.begin(tracked, now);
    const { request } = response;
    const { contextBefore } = state.is === "estimated" ? state : response;
    if (!summarising) request.estimatedInput = contextBefore;
    const install = this.beginInstall(request, state, now);
    const compaction = this.attempt(response, contextBefore);
    compaction.install = install;
    compaction.method = event.local ? "local" : "remote";
    response.turn.lastUntil(now.at);
  }

  /** Takes a `compacted` record that drops the history and puts no summary in its place. */
  openNewWindow(now: Moment): void {
    const tracked = this.turns.currentAt(now);
    const contextBefore = this.requests.contextTokens;
    const { turn } = tracked;
    turn.newWindows = [...turn.newWindows, { install: this.beginInstall(null, IDLE, now), contextBefore }];
    tracked.lastUntil(now.at);
  }

  /** Takes a `compacted` record that a file begins with. Whatever made it lies before the file. */
  startFromCheckpoint(now: Moment): void {
    this.turns.begin(now);
    this.beginInstall(null, IDLE, now);
  }

  /** Takes Codex's estimate of the context's size. */
  estimate(tokens: number, { at }: Moment): void {
    const { state, requests } = this;
    if (state.is === "idle") {
      this.lastState = { is: "estimated", after: requests.latest, tokens, contextBefore: requests.contextTokens };
    } else if (state.is === "installing" && state.install.estimatedTokens === null) {
      state.install.estimatedTokens = tokens;
      this.finish(state.install, at);
    }
  }

  /** Takes the event that closes a compaction. Only paginated history says in it when the compaction began. */
  ended({ startedAt }: Body<"compaction-ended">, { at }: Moment): void {
    const { state } = this;
    if (state.is !== "installing") return;
    const { request, install, readyAt } = state;
    this.lastState = { ...state, after: this.requests.latest };
    this.finish(install, at);
    if (startedAt === null || readyAt === null || request?.endedAt == null) return;
    install.timing = "recorded";
    // One that ran in the background began during an earlier turn, and its end is not known.
    if (startedAt < readyAt - CLOCK_SLACK_MS || startedAt > request.endedAt) return;
    request.startedAt = Math.max(readyAt, startedAt);
    if (request.responseId !== null) request.timing = "recorded";
  }

  /** A turn that only compacted is a compaction's own. One that failed in a compaction made a request for it. */
  turnEnded(tracked: TrackedTurn, now: Moment): void {
    const { turn, isUnprompted, error } = tracked;
    if (isUnprompted && tracked.hasCompacted) {
      turn.kind = "compact";
      if (turn.status === "completed") tracked.beginsWithCommand();
    }
    if (turn.status !== "failed") return;
    const last = turn.compactions.at(-1);
    const isOfCompaction = Boolean(error?.compaction) || (isUnprompted && turn.requests.length === 0);
    const uninstalled = last?.install === null ? last : null;
    const failed = uninstalled ?? (isOfCompaction ? this.attempt(this.requests.begin(tracked, now)) : null);
    if (!failed || failed.request !== turn.requests.at(-1)) return;
    failed.error = turn.error;
    failed.method ??= error?.compaction ?? null;
  }

  /** The latest response, if it is the one that made this summary. */
  private summarising({ local, responseId }: Body<"compacted">, now: Moment): Response | null {
    const { latest: response, lastPayment } = this.requests;
    // Another writer's lines can seem to be part of the response, but its `token_count` still stands just before.
    if (local && responseId === null && this.turns.overlap && lastPayment?.response.turn.isOpen) {
      if ((msSince(lastPayment.at, now) ?? 0) <= RECORD_DELAY_MS) return lastPayment.response;
    }
    if (response?.turn !== this.turns.currentAt(now)) return null;
    const { request } = response;
    if (responseId !== null && request.responseId !== null) return request.responseId === responseId ? response : null;
    if (!response.isLastWord || response.hasCall) return null;
    return local || request.phase === "compact" ? response : null;
  }

  private beginInstall(request: Request | null, before: State, now: Moment): Install {
    const { source, at } = now;
    const install: Install = {
      source,
      startedAt: at,
      endedAt: at,
      timing: at === null ? "unknown" : "inferred",
      estimatedTokens: before.is === "estimated" ? before.tokens : null,
      installed: null,
    };
    this.requests.close(now);
    const readyAt = request?.startedAt ?? null;
    const after = this.turns.overlap ? "any" : this.requests.latest;
    this.lastState = { is: "installing", after, request, install, readyAt };
    return install;
  }

  private finish(install: Install, at: Time): void {
    if (at !== null) install.endedAt = Math.max(at, install.startedAt ?? at);
    this.requests.clock.busyUntil(install.endedAt);
  }
}

/**
 * The turn that a `compacted` record belongs to. Without `task_started`, nothing opens a turn for `/compact`, so a
 * compaction that follows a finished turn gets one here, and takes the summarising request out of that turn.
 */
function turnOfCompaction(turns: Turns, summarising: Response | null, readyAt: Time, now: Moment): TrackedTurn {
  const current = turns.currentAt(now);
  const isFinished = !current.isOpen || (current.isAnswered && !summarising?.hasOutput);
  if (current.hasStartRecord || !isFinished) return current;

  const request = summarising?.request;
  const own = turns.begin(
    { ...now, source: request?.source ?? now.source, at: request?.startedAt ?? readyAt ?? now.at },
    "compact",
  );
  own.turn.status = "completed";
  own.beginsWithCommand();
  if (summarising) {
    summarising.moveTo(own);
    const { turn } = current;
    const last = turn.requests.at(-1);
    turn.endedAt = last?.endedAt ?? turn.startedAt;
    if (turn.context && last?.usage) turn.context = { ...turn.context, tokens: last.usage.total };
  }
  return own;
}
