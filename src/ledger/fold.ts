import type { Body, EventBody, EventSink, Header } from "../model/events.ts";
import type { Finding } from "../model/findings.ts";
import { UNKNOWN_SUMMARY } from "../model/history.ts";
import type { ItemRole } from "../model/item-events.ts";
import { CURRENT_TRAITS } from "../model/origin.ts";
import type { Request } from "../model/request.ts";
import type { Source, Time } from "../model/source.ts";
import { sameUsage } from "../model/usage.ts";
import { Counter, type CounterState } from "./counter/counter.ts";
import { History } from "./history/history.ts";
import { Compactions } from "./requests/compactions.ts";
import { moveRequest, untangle } from "./requests/overlap.ts";
import { Responses } from "./requests/responses.ts";
import { ToolCalls } from "./tools/tool-calls.ts";
import { type Draft, type Place, TurnBook, touch } from "./turns/turns.ts";

/** Without turn records, a prompt this soon after a tool's result was typed into the running turn. */
const STEER_MS = 1000;

/** Without turn records, a compaction this soon before a prompt was run for that prompt. */
const PRE_TURN_MS = 50;

/** An interrupt after this much silence found a request in flight. */
const IN_FLIGHT_MS = 500;

/** Folds one thread's events into turns and requests. Copied history is folded too, and is taken off afterwards. */
export class Fold implements EventSink {
  readonly counter = new Counter();
  readonly turns = new TurnBook();
  readonly tools = new ToolCalls();
  readonly history: History | null;
  private writtenBy: Request | null = null;
  readonly findings: Finding[] = [];
  /** The first line that can be the thread's own, by what the file marks. */
  markedLine = 0;
  /** A request that may be no more than the parent's last count, repeated. */
  doubtful: CounterState | null = null;
  private readonly responses = new Responses((request) => this.requestBegan(request));
  private readonly compactions = new Compactions(this.responses);
  private readonly responseIds = new Set<string>();
  private readonly rolloutIds: string[] = [];
  private file = "";
  private line = 0;
  private source: Source = { file: "", line: 0 };
  private at: Time = null;
  private checkpoints = 0;
  private contextBeforeRequest: number | null = null;
  /** When the model was last given something that it has not yet answered. */
  private askedAt: Time = null;
  private resultAt: Time = null;

  constructor(
    private readonly header: Header,
    keepsHistory: boolean,
  ) {
    this.history = keepsHistory ? new History() : null;
  }

  /** Begins the thread's first file, or the next one after a revert. */
  openRollout({ base }: Header, rolloutId: string, file: string): void {
    this.file = file;
    if (base) {
      this.counter.expectBaseline();
      const known = this.rolloutIds.indexOf(base.rolloutId);
      const undone = this.turns.revert(known, base.endOrdinal);
      this.history?.rolledBack(undone);
    }
    this.rolloutIds.push(rolloutId);
  }

  /** The file goes on under another name, as when it is archived. */
  moveTo(file: string): void {
    this.file = file;
  }

  accept(event: EventBody, line: number, at: Time): void {
    this.line = line;
    this.source = { file: this.file, line };
    // Clocks step back. Within a turn, the order of the file wins.
    const opensTurn = event.kind === "turn-started" || (event.kind === "prompt" && !this.turns.current?.marked);
    if (at !== null) this.at = opensTurn ? at : Math.max(at, this.at ?? at);
    this.writtenBy = null;
    this.apply(event);
    this.passOn(event);
  }

  private passOn(event: EventBody): void {
    const { source, at, writtenBy } = this;
    const { last } = this.responses;
    const turn = this.turns.current?.turn ?? null;
    const place = {
      source,
      at,
      turn,
      request: last?.request ?? null,
      writtenBy,
      usageFirst: last?.countFirst ?? false,
    };
    const call = this.tools.accept(event, place);
    this.history?.accept(event, place, call);
  }

  private apply(event: EventBody): unknown {
    switch (event.kind) {
      case "item":
        return this.item(event);
      case "count":
        return this.count(event);
      case "empty-count":
        return this.responses.echo();
      case "usage-record":
        return this.usageRecord(event);
      case "progress":
        return this.progress();
      case "turn-started":
        return this.turnStarted(event);
      case "turn-ended":
        return this.turnEnded(event);
      case "turn-context":
        return this.turnContext(event);
      case "service-tier":
        return this.serviceTier(event);
      case "checkpoint":
        return this.checkpoint();
      case "prompt":
        return this.prompt(event);
      case "compacted":
        return this.compacted(event);
      case "compaction-ended":
        return this.compactionEnded(event);
      case "rollback": {
        const undone = this.turns.rollBack(event.turns);
        return this.history?.rolledBack(undone);
      }
      case "review-started":
        this.responses.close(this.at);
        return this.turns.startReview(event.turnId, this.place);
      case "review-ended":
        return this.reviewEnded();
      case "realtime":
        return this.turns.changeRealtime(event.active, this.at);
      case "notice":
        return this.notice(event);
      case "damage":
        return this.findings.push({ code: event.code, message: event.message, source: this.source });
      default:
        return undefined;
    }
  }

  disownDoubtful(): void {
    const request = this.doubtful?.request;
    if (!this.doubtful || !request) return;
    this.counter.disown(this.doubtful);
    this.doubtful = null;
    request.estimatedInput = request.usage?.total ?? null;
    request.usage = null;
    request.missing = "no-usage";
  }

  private get place(): Place {
    return {
      source: this.source,
      at: this.at,
      rollout: this.rolloutIds.length - 1,
      states: this.counter.states.length,
    };
  }

  private get draft(): Draft {
    return this.turns.current ?? this.turns.begin(this.place);
  }

  private requestBegan(request: Request): void {
    this.contextBeforeRequest = this.responses.contextTokens;
    this.askedAt = null;
    const draft = this.turns.current;
    if (draft?.open) draft.turn.settled = false;
    this.compactions.requestBegan();
    this.history?.requestBegan(request);
  }

  private turnStarted(event: Body<"turn-started">): void {
    this.responses.close(this.at);
    this.askedAt = null;
    this.turns.start(event, this.place);
  }

  private turnEnded({ turnId, status, error, inCompaction }: Body<"turn-ended">): void {
    const draft = this.turns.endedBy(turnId);
    if (!draft) return;
    const { turn } = draft;
    turn.status = status;
    turn.error = error;
    touch(draft, this.at);
    if (status === "interrupted") this.interrupted(draft);
    else this.responses.explain("no-usage");
    const untouched = !draft.prepared && turn.prompt === null && turn.kind === "prompt";
    if (untouched && turn.compactions.length > 0) turn.kind = "compact";
    // Only a compaction runs before a turn is prepared, so that is what failed.
    const failed = status === "failed" && (inCompaction || (untouched && turn.requests.length === 0));
    if (failed && turn.compactions.at(-1)?.install !== null) {
      this.compactions.attempt(this.responses.begin(draft, this.source, this.at), this.responses.contextTokens);
    }
    if (untangle(draft, this.turns.drafts, this.counter)) this.responses.close(this.at);
    this.turns.close(draft, this.place);
  }

  private interrupted(draft: Draft): void {
    const inFlight = this.askedAt !== null && (this.at ?? 0) - this.askedAt >= IN_FLIGHT_MS && !isDelegated(draft);
    if (inFlight) {
      this.responses.readyAt = this.askedAt;
      this.responses.begin(draft, this.source, this.at);
    }
    const response = this.responses.last;
    if (response?.draft === draft && response.request.missing && !response.hasResult)
      response.request.missing = "interrupted";
  }

  private turnContext({ model, effort, realtime }: Body<"turn-context">): void {
    const { settings } = this.responses;
    if (model !== settings.model || effort !== settings.effort)
      this.responses.settings = { ...settings, model, effort };
    this.responses.explain("no-usage");
    this.responses.close(this.at);
    this.resultAt = null;
    const draft = this.turns.current;
    if (!draft?.open) return;
    // After an install, Codex writes the context again whether or not it goes on to sample.
    draft.prepared ||= draft.turn.compactions.length === 0;
    this.turns.seeRealtime(realtime, draft, this.at);
  }

  private serviceTier({ serviceTier }: Body<"service-tier">): void {
    const { settings } = this.responses;
    if (serviceTier !== settings.serviceTier) this.responses.settings = { ...settings, serviceTier };
  }

  /** A resumed pre-envelope file opens with its parent's whole history as one batch. */
  private checkpoint(): void {
    if (++this.checkpoints === 2 && this.responses.last) this.markedLine = this.line;
    this.responses.explain("no-usage");
    this.responses.close(this.at);
  }

  private prompt({ text }: Body<"prompt">): void {
    const { latest } = this.turns;
    const running = this.turns.current?.marked && this.turns.current.open ? this.turns.current : undefined;
    const draft = running ?? (latest?.open && this.continues(latest) ? latest : this.turns.begin(this.place));
    const { turn } = draft;
    if (turn.prompt === null) {
      turn.prompt = text;
      turn.promptedAt = this.at;
      if (turn.kind === "compact") turn.kind = "prompt";
      this.history?.prompted(turn);
    } else turn.steering = [...turn.steering, text];
    if (!draft.marked) turn.settled = false;
    touch(draft, this.at);
    this.responses.input(this.at);
    if (draft !== this.responses.last?.draft) this.responses.close(this.at);
    this.askedAt = this.at;
  }

  /** Whether a prompt joins a turn that has no start record, instead of opening the next. */
  private continues(draft: Draft): boolean {
    const since = (time: Time) => (time === null || this.at === null ? Number.POSITIVE_INFINITY : this.at - time);
    if (draft.reviewing) return true;
    if (draft.turn.kind === "compact") return since(draft.turn.endedAt) < PRE_TURN_MS;
    return !draft.answered && since(this.resultAt) < STEER_MS;
  }

  private reviewEnded(): void {
    const { draft } = this;
    draft.reviewing = false;
    touch(draft, this.at);
    if (draft.marked) return;
    draft.turn.status = "completed";
    this.turns.close(draft, this.place);
  }

  private progress(): void {
    const draft = this.turns.current;
    const { streaming } = this.responses;
    if (!draft || draft.marked || isDelegated(draft) || (streaming && !streaming.countFirst)) return;
    this.resultAt = null;
    this.responses.begin(draft, this.source, this.at);
  }

  private item({ role, detail }: Body<"item">): void {
    if (role === "result") {
      this.responses.result(this.at);
      this.askedAt = this.resultAt = this.at;
      if (this.responses.last) touch(this.responses.last.draft, this.at);
    } else if (role === "input") {
      this.responses.input(this.at);
    } else if (!isDelegated(this.draft)) {
      const response = this.responses.streaming ?? this.responses.begin(this.draft, this.source, this.at);
      this.responses.output(response, role, this.at);
      this.guessStatus(response.draft, role);
      this.writtenBy = response.request;
      if (detail?.text) response.draft.turn.answer = detail.text;
    }
  }

  /** A turn without an end record is taken as completed once the model has answered. */
  private guessStatus({ marked, open, turn }: Draft, role: ItemRole): void {
    if (marked || !open) return;
    turn.status = role === "answer" ? "completed" : "unfinished";
    turn.settled = false;
  }

  private count(count: Body<"count">): void {
    const { source, responses } = this;
    const current = this.turns.current;
    if (current?.reviewing && isDelegated(current)) {
      this.counter.countForReviewer(count, source);
      return;
    }
    const contextBefore = responses.contextTokens;
    const verdict = this.counter.count(count, source, responses.awaitsUsage);
    switch (verdict.is) {
      case "repeat":
        responses.echo();
        responses.contextTokens ??= count.last.total;
        return;
      case "request": {
        const response = responses.unpaid() ?? responses.begin(this.draft, source, this.at);
        responses.pay(response, count.last, source, this.at);
        verdict.state.request = response.request;
        if (verdict.doubtful) this.doubtful = verdict.state;
        const { marked, answered, turn } = response.draft;
        if (!marked && answered && response.hasOutput) turn.settled = true;
        break;
      }
      case "recorded":
        for (const request of verdict.requests) this.compactions.withdraw(request, this.draft);
        break;
      case "estimate":
        this.compactions.estimate(count.last.total, contextBefore, this.at);
        break;
      case "overflow":
        if (current?.open) current.turn.error = "context_window_exceeded";
        if (current?.open && !current.marked) current.turn.status = "failed";
        this.askedAt = null;
        break;
    }
    const { total: tokens, reasoningOutput: reasoningTokens } = count.last;
    if (verdict.is !== "overflow") responses.contextTokens = tokens;
    const draft = verdict.is === "request" ? responses.last?.draft : this.turns.latest;
    const rollsBack = verdict.is === "estimate" && draft?.turn.settled;
    if (draft && !rollsBack)
      draft.turn.context = { tokens, reasoningTokens, window: count.window, screen: CURRENT_TRAITS.screen, source };
  }

  private usageRecord({ usage, threadId, turnId, responseId, model }: Body<"usage-record">): void {
    const { source, responses } = this;
    if (threadId !== null && threadId !== this.header.id && this.header.codexVersion !== null) {
      // Copied from the parent. The count beside it is folded, and is taken off with the rest of the copy.
      if (this.responseIds.size === 0) this.markedLine = this.line;
      return;
    }
    if (responseId !== null && this.responseIds.has(responseId)) return;
    this.responseIds.add(responseId ?? "");
    this.disownDoubtful();

    const counted =
      responses.last?.latest && responses.last.request.responseId === null ? responses.last.request : null;
    if (counted?.usage && sameUsage(counted.usage, usage)) {
      counted.responseId = responseId;
      return;
    }
    const draft = this.turns.find(turnId) ?? this.draft;
    const waiting = responses.unpaid();
    const response =
      waiting && !waiting.echoed && (draft.open || waiting.draft === draft)
        ? waiting
        : responses.begin(draft, source, this.at);
    const { request } = response;
    moveRequest(request, response.draft.turn, draft.turn);
    response.draft = draft;
    responses.pay(response, usage, source, this.at);
    request.responseId = responseId;
    this.counter.record({ request, usage: request.usage ?? usage });
    // A compaction before a change of model goes to the old model, although its record names the new one.
    if (model !== null && model !== request.settings.model && (draft.prepared || request.settings.model === null)) {
      request.settings = { ...request.settings, model };
    }
    if (response.hasOutput) responses.contextTokens = usage.total;
    else this.compactions.attempt(response, responses.contextTokens);
  }

  private compacted(event: Body<"compacted">): void {
    const { source } = this;
    let { draft } = this;
    const summarising = this.compactions.summarising(event, draft);
    if (!draft.marked && (!draft.open || (draft.answered && !summarising?.hasOutput))) {
      const finished = draft;
      const startedAt = summarising?.request.startedAt ?? this.responses.readyAt ?? this.at;
      draft = this.turns.begin(
        { ...this.place, source: summarising?.request.source ?? source, at: startedAt },
        "compact",
      );
      draft.turn.status = "completed";
      if (summarising) {
        moveRequest(summarising.request, finished.turn, draft.turn);
        summarising.draft = draft;
        const last = finished.turn.requests.at(-1);
        finished.turn.endedAt = last?.endedAt ?? finished.turn.startedAt;
        if (finished.turn.context && last?.usage)
          finished.turn.context = { ...finished.turn.context, tokens: last.usage.total };
      }
    }
    const contextBefore = summarising ? this.contextBeforeRequest : this.responses.contextTokens;
    this.compactions.install(summarising, draft, source, this.at, contextBefore);
    touch(draft, this.at);
  }

  private compactionEnded({ startedAt }: Body<"compaction-ended">): void {
    // Codex 0.34 writes no `compacted` record, and a migration drops those above 16 MiB.
    if (!this.compactions.isInstalling) {
      const local = this.responses.last?.hasOutput === false;
      const event: EventBody = { kind: "compacted", local, responseId: null, items: [UNKNOWN_SUMMARY] };
      this.compacted(event);
      this.passOn(event);
      if (!this.responses.last?.request.usage) this.counter.expectSilentRequest();
    }
    this.compactions.ended(startedAt, this.at);
    touch(this.draft, this.at);
  }

  private notice({ notice }: Body<"notice">): void {
    const { draft, source } = this;
    // A notice can ride on the event that completes a response, and then follows that response's items or its usage.
    const { last } = this.responses;
    const arrivedIn = this.responses.streaming ?? (last?.latest && last.draft === draft ? last : null);
    const request = (arrivedIn ?? (draft.open ? this.responses.begin(draft, source, this.at) : null))?.request ?? null;
    const place = {
      threadId: this.header.id,
      turnId: draft.turn.id,
      source,
      at: this.at,
      firstTextAt: null,
      dropped: null,
    };
    draft.turn.notices.push({ ...notice, ...place, response: { id: null, usage: null }, request });
    draft.turn.noticeCoverage = "partial";
  }
}

/** A review that runs in a thread of its own. What the parent's file shows of it is the reviewer's work, passed on. */
const isDelegated = ({ turn, prepared }: Draft): boolean => turn.kind === "review" && !prepared;
