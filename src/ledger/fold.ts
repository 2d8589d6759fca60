import { type Body, Detail, type EventBody, type EventSink, type Header } from "../model/events.ts";
import type { Finding } from "../model/findings.ts";
import { UNKNOWN_SUMMARY } from "../model/history.ts";
import { soundUsage } from "../model/odd-usage.ts";
import type { Request } from "../model/request.ts";
import type { Time } from "../model/source.ts";
import { Counter } from "./counter/counter.ts";
import { CountLines, NO_REQUESTS } from "./counter/lines.ts";
import { History } from "./history/history.ts";
import { CopyMarks } from "./lineage/marks.ts";
import type { Moment } from "./moment.ts";
import { Readings } from "./readings.ts";
import { Compactions } from "./requests/compactions.ts";
import { UncountedRequests } from "./requests/only-in-total.ts";
import { Requests } from "./requests/requests.ts";
import { RequestSettings } from "./requests/settings.ts";
import { Writers } from "./requests/writers.ts";
import { ToolCalls } from "./tools/tool-calls.ts";
import { Turns } from "./turns/turns.ts";
import { revert, rollBack } from "./turns/undo.ts";

/**
 * Routes each of a thread's events to the parts that it concerns, and carries one part's answer to the next. History
 * that was copied from a parent goes through like the rest, and is taken off afterwards.
 */
export class Fold implements EventSink {
  readonly turns: Turns;
  readonly counter = new Counter();
  readonly lines: CountLines;
  readonly readings = new Readings();
  readonly marks: CopyMarks;
  readonly tools: ToolCalls;
  readonly history: History | null;
  readonly uncounted: UncountedRequests;
  readonly findings: Finding[] = [];
  private readonly settings: RequestSettings;
  private readonly requests: Requests;
  private readonly compactions: Compactions;
  private readonly writers: Writers;
  private file = "";
  private rollout = -1;
  private position = 0;
  private at: Time = null;

  constructor(
    private readonly header: Header,
    detail: Detail,
  ) {
    this.turns = new Turns(header.createdAt);
    this.lines = new CountLines(header.traits.screen);
    this.marks = new CopyMarks(header);
    this.tools = new ToolCalls(detail);
    this.history = detail >= Detail.turns ? new History() : null;
    this.settings = new RequestSettings(header.origin);
    this.requests = new Requests(this.settings, (request) => this.history?.requestBegan(request));
    this.compactions = new Compactions(this.turns, this.requests);
    this.uncounted = new UncountedRequests(this.turns, this.requests);
    this.writers = new Writers(this.turns, this.counter.totals);
  }

  /** Begins the thread's first rollout, or the next. `from` is the point in an earlier one that it goes on from. */
  openRollout(file: string, from: { rollout: number; endOrdinal: number } | null): void {
    this.file = file;
    this.rollout++;
    if (!from) return;
    this.counter.expectBaseline();
    const undone = revert(this.turns.all, from.rollout, from.endOrdinal);
    this.history?.rolledBack(undone);
  }

  /** The rollout goes on under another name, as when it is archived. */
  moveTo(file: string): void {
    this.file = file;
  }

  accept(event: EventBody, line: number, at: Time): void {
    // Clocks step back. Within a turn, the order of the file wins.
    const opensTurn = event.kind === "turn-started" || (event.kind === "prompt" && !this.turns.current?.hasStartRecord);
    if (at !== null) this.at = opensTurn ? at : Math.max(at, this.at ?? at);
    const now = { source: { file: this.file, line }, at: this.at, position: this.position++, rollout: this.rollout };
    const writtenBy = event.kind === "item" ? this.item(event, now) : null;
    this.route(event, now);
    this.passOn(event, now, writtenBy);
  }

  /** Takes back the first request, if it was suspected of being the parent's last `token_count`, repeated. */
  disownRepeat(): void {
    const total = this.marks.confirmRepeat();
    total?.response?.refund();
    if (total) this.counter.disown(total);
  }

  private route(event: EventBody, now: Moment): unknown {
    const { turns, requests } = this;
    switch (event.kind) {
      case "count":
        return this.count(event, now);
      case "empty-count":
        this.readings.seeLimits(event.limits, NO_REQUESTS, now);
        return requests.repeated(null, turns.current, now);
      case "usage-record":
        return this.usageRecord(event, now);
      case "progress":
        return turns.current && requests.progress(turns.current, now);
      case "turn-started":
        requests.turnStarted(now);
        return turns.started(event, now);
      case "migrated-turn":
        this.uncounted.seeMigration();
        return turns.expectOrdinal(event.ordinal);
      case "turn-ended":
        return this.turnEnded(event, now);
      case "turn-context":
        this.settings.setModel(event);
        requests.prepareNext(now);
        return turns.prepared(event, now);
      case "service-tier":
        return this.settings.setTier(event, turns.current);
      case "checkpoint":
        this.marks.checkpoint(requests.latest !== null, now);
        return requests.prepareNext(now);
      case "prompt":
        return this.prompt(event, now);
      case "compacted":
        return this.compacted(event, now);
      case "compaction-ended":
        return this.compactionEnded(event, now);
      case "rollback": {
        const undone = rollBack(turns.all, event.turns);
        return this.history?.rolledBack(undone);
      }
      case "review-started":
        requests.close(now);
        return turns.reviewStarted(event.turnId, now);
      case "review-ended":
        return turns.reviewEnded(now);
      case "realtime":
        return turns.realtime.change(event.active, now.at);
      case "goal":
        return this.readings.seeGoal(event.goal, now);
      case "notice":
        return this.notice(event, now);
      case "damage":
        return this.findings.push({ code: event.code, message: event.message, source: now.source });
      default:
        return undefined;
    }
  }

  /** Every event also goes to the tools and the history, which take the kinds that they know. */
  private passOn(event: EventBody, { source, at }: Moment, writtenBy: Request | null): void {
    const { latest } = this.requests;
    const turn = this.turns.current?.turn ?? null;
    const request = latest?.request ?? null;
    const place = { source, at, turn, request, writtenBy, usageFirst: latest?.isUsageFirst ?? false };
    const call = this.tools.accept(event, place);
    this.history?.accept(event, place, call);
    if (call && event.kind !== "item") latest?.turn.lastUntil(at);
  }

  /** Gives the request that wrote the item, if the model wrote it. */
  private item({ role, detail, shellCommand }: Body<"item">, now: Moment): Request | null {
    if (shellCommand) this.turns.current?.addShellCommand(shellCommand);
    if (role === "result") this.requests.toolResult(now);
    if (role === "input") this.requests.input(now);
    if (role === "result" || role === "input") return null;
    const current = this.turns.currentAt(now);
    if (current.isDelegated || current.turn.imported) return null;
    const response = this.requests.output(role, current, now);
    if (detail?.text) response.turn.turn.answer = detail.text;
    return response.request;
  }

  private prompt({ text, migrated }: Body<"prompt">, now: Moment): void {
    if (migrated) this.uncounted.seeMigration();
    const tracked = this.turns.forPrompt(now, this.requests.resultAt);
    if (tracked.addPrompt(text, now.at)) this.history?.prompted(tracked.turn);
    this.requests.prompt(tracked, now);
  }

  private turnEnded(event: Body<"turn-ended">, now: Moment): void {
    const tracked = this.turns.ending(event, now);
    if (!tracked) return;
    this.requests.turnEnded(tracked, now);
    if (event.status === "interrupted") this.uncounted.seeInterrupt();
    const overlap = this.writers.turnEnded(tracked, now);
    if (overlap) this.requests.close(now);
    if (overlap?.tip && !tracked.hasCompacted) tracked.seeContext(this.lines.contextAt(overlap.tip));
    this.compactions.turnEnded(tracked, event, now);
    this.turns.close(tracked, now);
  }

  private count(count: Body<"count">, now: Moment): void {
    const { current } = this.turns;
    let added = NO_REQUESTS;
    if (current?.isReviewing && current.isDelegated) this.counter.countForReviewer(count, now);
    else if (current?.isOpen && current.turn.imported) this.counter.countForImport(count, now);
    else added = this.withGain(count, now);
    this.lines.add(count, now, added);
    this.readings.seeLimits(count.limits, added, now);
    if (added.length > 0) this.requests.latest?.turn.seeLimits(count.limits);
  }

  /** Gives the requests that the `token_count` adds to the running total. */
  private withGain(count: Body<"count">, now: Moment): readonly Request[] {
    const gain = this.counter.gainBefore(count);
    const uncounted = this.uncounted.claim(gain, now);
    if (!gain || !uncounted) return this.ownCount(count, now);
    this.counter.takeGain(gain, uncounted, now);
    return [uncounted.request, ...this.ownCount(count, now)];
  }

  private ownCount(count: Body<"count">, now: Moment): readonly Request[] {
    const { turns, requests } = this;
    const verdict = this.counter.count(count, now, requests.awaitsUsage);
    const size = this.lines.contextSize(count, now.source);
    switch (verdict.is) {
      case "repeat":
        this.writers.seeRepeat(verdict.total);
        requests.repeated(size.tokens, turns.current, now);
        return NO_REQUESTS;
      case "empty":
        requests.repeated(null, turns.current, now);
        return NO_REQUESTS;
      case "request": {
        const response = requests.payByCount(verdict.usage, turns.currentAt(now), now);
        verdict.total.response = response;
        if (verdict.mayRepeatParent) this.marks.suspectRepeat(verdict.total);
        requests.seeContext(size.tokens);
        response.turn.seeContext(size);
        return [response.request];
      }
      case "recorded":
        for (const request of verdict.requests) this.compactions.withdraw(request, turns.currentAt(now));
        requests.seeContext(size.tokens);
        turns.latest?.seeContext(size);
        return verdict.requests;
      case "estimate":
        if (this.compactions.isInstalling && requests.latest)
          this.writers.seeCompaction(requests.latest, verdict.total);
        this.compactions.estimate(size.tokens, now);
        requests.seeContext(size.tokens);
        turns.latest?.seeEstimate(size);
        return NO_REQUESTS;
      case "overflow":
        requests.overflowed();
        turns.current?.overflowed();
        turns.latest?.seeContext(size);
        return NO_REQUESTS;
    }
  }

  private usageRecord(record: Body<"usage-record">, now: Moment): void {
    if (!this.marks.isNewRecord(record, now)) return;
    // A Codex that writes these records writes one before each `token_count` that is a request.
    this.disownRepeat();
    const usage = soundUsage(record.usage);
    if (this.requests.matchRecord(record, usage)) return;
    const tracked = this.turns.withId(record.turnId) ?? this.turns.currentAt(now);
    const response = this.requests.payByRecord(record, usage, tracked, now);
    this.counter.record(response.request, record.usage);
    // A remote compaction is the only request of which the file holds no output.
    if (!response.hasOutput) this.compactions.attempt(response);
  }

  private compacted(event: Body<"compacted">, now: Moment): void {
    const { turns, compactions } = this;
    if (this.header.firstOwnOrdinal !== null && !turns.latest) {
      this.uncounted.seeCutStart(this.header.forkedFromId !== null);
      compactions.startFromCheckpoint(now);
    } else if (event.newWindow) {
      compactions.openNewWindow(now);
    } else {
      compactions.install(event, now);
    }
  }

  private compactionEnded(event: Body<"compaction-ended">, now: Moment): void {
    // Codex 0.34 writes no `compacted` record, and a migration drops those above 16 MiB.
    if (!this.compactions.isInstalling) {
      const local = this.requests.latest?.hasOutput === false;
      const missing: EventBody = { kind: "compacted", local, responseId: null, items: [UNKNOWN_SUMMARY] };
      this.compacted(missing, now);
      this.passOn(missing, now, null);
      this.uncounted.seeCompactionWithoutRecord();
    }
    this.compactions.ended(event, now);
    this.turns.currentAt(now).lastUntil(now.at);
  }

  private notice({ notice }: Body<"notice">, now: Moment): void {
    const tracked = this.turns.currentAt(now);
    const request = this.requests.noticed(tracked, now)?.request ?? null;
    tracked.addNotice(notice, this.header.id, request, now);
  }
}
