import type { Body } from "../../model/events.ts";
import type { Compaction, Install, Request } from "../../model/request.ts";
import type { Time } from "../../model/source.ts";
import type { Moment } from "../moment.ts";
import type { TrackedTurn } from "../turns/tracked-turn.ts";
import type { Requests } from "./requests.ts";
import type { Response } from "./response.ts";

/** A line is stamped when it is written, a little after the thing that it reports. */
const CLOCK_SLACK_MS = 50;

/** How far the latest compaction has got. Each state holds only until the next request, the one after `after`. */
type State =
  | { is: "idle" }
  /** Up to Codex 0.98, its estimate of the new context stands just before the `compacted` record. Later it follows. */
  | { is: "estimated"; after: Response | null; tokens: number; contextBefore: number | null }
  | { is: "installing"; after: Response | null; request: Request; install: Install; readyAt: Time };

const IDLE: State = { is: "idle" };

/** Keeps the request that made a summary apart from the install that put it to use. */
export class Compactions {
  private lastState = IDLE;

  constructor(private readonly requests: Requests) {}

  get isInstalling(): boolean {
    return this.state.is === "installing";
  }

  private get state(): State {
    const state = this.lastState;
    return state.is !== "idle" && state.after === this.requests.latest ? state : IDLE;
  }

  /** Marks a request as a compaction that is not, or not yet, installed. */
  attempt({ request, turn: { turn } }: Response, contextBefore = this.requests.contextTokens): Compaction {
    request.phase = "compact";
    if (!request.usage) request.missing = "compaction";
    const known = turn.compactions.find((compaction) => compaction.request === request);
    const compaction = known ?? { request, install: null, contextBefore, sent: null };
    if (!known) turn.compactions.push(compaction);
    return compaction;
  }

  /** A remote compaction never enters the running total, so a request that does was a sample after all. */
  withdraw(request: Request, { turn }: TrackedTurn): void {
    if (request.phase === "sample") return;
    request.phase = "sample";
    turn.compactions = turn.compactions.filter((compaction) => compaction.request !== request);
  }

  /** The latest response, if it is the one that made this summary. */
  summarising({ local, responseId }: Body<"compacted">, tracked: TrackedTurn): Response | null {
    const response = this.requests.latest;
    if (response?.turn !== tracked) return null;
    const { request } = response;
    if (responseId !== null && request.responseId !== null) return request.responseId === responseId ? response : null;
    if (!response.isLastWord || response.hasCall) return null;
    return local || request.phase === "compact" ? response : null;
  }

  /** Takes a `compacted` record. Without a summarising response, the request that made the summary is unrecorded. */
  install(summarising: Response | null, tracked: TrackedTurn, now: Moment): void {
    const { source, at } = now;
    const { state, requests } = this;
    const estimated = state.is === "estimated" ? state : null;
    const response = summarising ?? requests.begin(tracked, now);
    const { request } = response;
    const { contextBefore } = estimated ?? response;
    if (!summarising) request.estimatedInput = contextBefore;
    const install: Install = {
      source,
      startedAt: at,
      endedAt: at,
      timing: at === null ? "unknown" : "inferred",
      estimatedTokens: estimated?.tokens ?? null,
      installed: null,
    };
    this.attempt(response, contextBefore).install = install;
    requests.close(now);
    tracked.lastUntil(at);
    this.lastState = { is: "installing", after: response, request, install, readyAt: request.startedAt };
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
    this.finish(install, at);
    if (startedAt === null || readyAt === null || request.endedAt === null) return;
    install.timing = "recorded";
    // One that ran in the background began during an earlier turn, and its end is not known.
    if (startedAt < readyAt - CLOCK_SLACK_MS || startedAt > request.endedAt) return;
    request.startedAt = Math.max(readyAt, startedAt);
    if (request.responseId !== null) request.timing = "recorded";
  }

  /** A turn that only compacted is a compaction's own. One that failed in a compaction made a request for it. */
  turnEnded(tracked: TrackedTurn, { inCompaction }: Body<"turn-ended">, now: Moment): void {
    const { turn, isUnprompted } = tracked;
    if (isUnprompted && turn.compactions.length > 0) turn.kind = "compact";
    const failed = turn.status === "failed" && (inCompaction || (isUnprompted && turn.requests.length === 0));
    if (failed && turn.compactions.at(-1)?.install !== null) this.attempt(this.requests.begin(tracked, now));
  }

  private finish(install: Install, at: Time): void {
    install.endedAt = at ?? install.endedAt;
    this.requests.holdUntil(install.endedAt);
  }
}
