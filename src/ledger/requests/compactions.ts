import type { Body } from "../../model/events.ts";
import type { Compaction, Install, Request } from "../../model/request.ts";
import type { Source, Time } from "../../model/source.ts";
import type { Draft } from "../turns/turns.ts";
import type { Response, Responses } from "./responses.ts";

/** Keeps the request that made a summary apart from the install that put it to use. */
export class Compactions {
  /** The latest one, until the next request begins. */
  private installing: { compaction: Compaction; install: Install; readyAt: Time } | null = null;
  /** Up to Codex 0.98 the estimate is written just before the install, and from then on just after it. */
  private earlyEstimate: { tokens: number; contextBefore: number | null } | null = null;

  constructor(private readonly responses: Responses) {}

  get isInstalling(): boolean {
    return this.installing !== null;
  }

  requestBegan(): void {
    this.installing = null;
    this.earlyEstimate = null;
  }

  /** Marks a request as a compaction that is not, or not yet, installed. */
  attempt({ request, draft }: Response, contextBefore: number | null): Compaction {
    request.phase = "compact";
    if (!request.usage) request.missing = "compaction";
    const known = draft.turn.compactions.find((compaction) => compaction.request === request);
    const compaction = known ?? { request, install: null, contextBefore, sent: null };
    if (!known) draft.turn.compactions.push(compaction);
    return compaction;
  }

  /** A remote compaction never enters the running total, so a request that does was a sample after all. */
  withdraw(request: Request, { turn }: Draft): void {
    if (request.phase === "sample") return;
    request.phase = "sample";
    turn.compactions = turn.compactions.filter((compaction) => compaction.request !== request);
  }

  /** The latest response, if it is the one that made this summary. */
  summarising({ local, responseId }: Body<"compacted">, draft: Draft): Response | null {
    const response = this.responses.last;
    if (response?.draft !== draft) return null;
    if (responseId !== null && response.request.responseId !== null) {
      return response.request.responseId === responseId ? response : null;
    }
    if (!response.latest || response.hasCall) return null;
    return local || response.request.phase === "compact" ? response : null;
  }

  install(summarising: Response | null, draft: Draft, source: Source, at: Time, contextBefore: number | null): void {
    const early = this.earlyEstimate;
    const before = early ? early.contextBefore : contextBefore;
    const response = summarising ?? this.responses.begin(draft, source, at);
    if (!summarising) response.request.estimatedInput = before;
    const compaction = this.attempt(response, before);
    const timing = at === null ? "unknown" : "inferred";
    const install: Install = {
      source,
      startedAt: at,
      endedAt: at,
      timing,
      estimatedTokens: early?.tokens ?? null,
      installed: null,
    };
    compaction.install = install;
    this.responses.close(at);
    this.earlyEstimate = null;
    this.installing = { compaction, install, readyAt: response.request.startedAt };
  }

  estimate(tokens: number, contextBefore: number | null, at: Time): void {
    const install = this.installing?.install;
    if (!install) this.earlyEstimate ??= { tokens, contextBefore };
    else if (install.estimatedTokens === null) {
      install.estimatedTokens = tokens;
      this.finishAt(install, at);
    }
  }

  /** Only paginated history says when a compaction began. */
  ended(startedAt: Time, at: Time): void {
    if (!this.installing) return;
    const { compaction, install, readyAt } = this.installing;
    const { request } = compaction;
    this.finishAt(install, at);
    if (startedAt === null || readyAt === null || request.endedAt === null) return;
    install.timing = "recorded";
    // One that ran in the background began during an earlier turn, and its end is not known.
    if (startedAt < readyAt - CLOCK_SLACK_MS || startedAt > request.endedAt) return;
    request.startedAt = Math.max(readyAt, startedAt);
    if (request.responseId !== null) request.timing = "recorded";
  }

  private finishAt(install: Install, at: Time): void {
    install.endedAt = at ?? install.endedAt;
    this.responses.readyAt = install.endedAt;
  }
}

/** A line is stamped when it is written, a little after the thing that it reports. */
const CLOCK_SLACK_MS = 50;
