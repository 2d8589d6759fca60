import type { Body, EventBody, EventSink, Header } from "../model/events.ts";
import type { Finding } from "../model/findings.ts";
import { UNKNOWN_SUMMARY } from "../model/history.ts";
import type { Prompt } from "../model/item-events.ts";
import { type Need, readsCalls } from "../model/needs.ts";
import type { Request } from "../model/request.ts";
import type { Time } from "../model/source.ts";
import { foldCount, foldEmptyCount, foldUsageRecord } from "./fold-usage.ts";
import type { Moment } from "./moment.ts";
import { createParts, type Parts } from "./parts.ts";
import { revert, rollBack } from "./turns/turns.ts";

/**
 * Routes each of a thread's events to the parts that it concerns, and carries one part's answer to the next. History
 * that was copied from a parent goes through like the rest, and is taken off afterwards.
 */
export class Fold implements EventSink {
  readonly parts: Parts;
  /** What the reader found wrong with the lines. */
  readonly findings: Finding[] = [];
  /** False if there is no history, and tool calls are followed only to see which subagents they reach. */
  private readonly followsAll: boolean;
  private file = "";
  private rollout = -1;
  private position = 0;
  private at: Time = null;

  constructor(
    private readonly header: Header,
    needs: readonly Need[],
  ) {
    this.parts = createParts(header, needs);
    this.followsAll = this.parts.history !== null || readsCalls(needs);
  }

  /** Begins the thread's first rollout, or the next. `from` is the point in an earlier one that it goes on from. */
  openRollout(file: string, from: { rollout: number; endOrdinal: number } | null): void {
    const { turns, counter, history } = this.parts;
    this.file = file;
    this.rollout++;
    if (!from) return;
    counter.expectBaseline();
    const undone = revert(turns.all, from.rollout, from.endOrdinal);
    history?.rolledBack(undone);
  }

  /** The rollout goes on under another name, as when it is archived. */
  moveTo(file: string): void {
    this.file = file;
  }

  accept(event: EventBody, line: number, at: Time): void {
    const { turns } = this.parts;
    const { kind } = event;
    // Clocks step back. Within a turn, the order of the file wins.
    const opensTurn = kind === "turn-started" || (kind === "prompt" && !turns.current?.hasStartRecord);
    if (at !== null && (opensTurn || this.at === null || at > this.at)) this.at = at;
    const now = { source: { file: this.file, line }, at: this.at, position: this.position++, rollout: this.rollout };
    const { followsAll } = this;
    if (kind === "item") {
      const writtenBy = this.item(event, now);
      if (followsAll || event.detail !== null) this.passOn(event, now, writtenBy);
    } else {
      this.route(event, now);
      if (followsAll || kind === "agent-contact") this.passOn(event, now, null);
    }
  }

  private route(event: EventBody, now: Moment): unknown {
    const { turns, readings, marks, history, uncounted, settings, requests } = this.parts;
    switch (event.kind) {
      case "count":
        return foldCount(this.parts, event, now);
      case "empty-count":
        return foldEmptyCount(this.parts, event, now);
      case "usage-record":
        return foldUsageRecord(this.parts, event, now);
      case "progress":
        return turns.current && requests.progress(turns.current, now);
      case "turn-started":
        requests.turnStarted(now);
        return turns.started(event, now);
      case "migrated-turn":
        uncounted.seeMigration();
        return turns.expectOrdinal(event.ordinal);
      case "turn-ended":
        return this.turnEnded(event, now);
      case "error":
        return turns.current?.seeError(event.error, now);
      case "turn-context":
        settings.setModel(event);
        requests.prepareNext(now);
        return turns.prepared(event, now);
      case "service-tier":
        settings.setProvider(event);
        return settings.setTier(event, turns.current);
      case "checkpoint":
        marks.checkpoint(requests.latest !== null, now);
        return requests.prepareNext(now);
      case "prompt":
        if (event.migrated) uncounted.seeMigration();
        return this.prompt(event, now);
      case "compacted":
        return this.compacted(event, now);
      case "compaction-ended":
        return this.compactionEnded(event, now);
      case "rollback": {
        const undone = rollBack(turns.all, event.turns);
        return history?.rolledBack(undone, event.turns);
      }
      case "review-started":
        requests.close(now);
        return turns.reviewStarted(event.turnId, now);
      case "review-ended":
        return turns.reviewEnded(now);
      case "realtime":
        return turns.realtime.change(event.active, now.at);
      case "goal":
        return readings.seeGoal(event.goal, now);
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
    const { turns, tools, history, requests } = this.parts;
    const { latest } = requests;
    const turn = turns.current?.turn ?? null;
    const request = latest?.request ?? null;
    const place = { source, at, turn, request, writtenBy, usageFirst: latest?.isUsageFirst ?? false };
    const call = tools.accept(event, place);
    history?.accept(event, place, call);
    if (call && event.kind !== "item") latest?.turn.lastUntil(at);
  }

  /** Gives the request that wrote the item, if the model wrote it. */
  private item({ role, detail, shellCommand, sender, prompt }: Body<"item">, now: Moment): Request | null {
    const { turns, requests } = this.parts;
    if (shellCommand) turns.current?.addShellCommand(shellCommand, now);
    if (sender) turns.current?.addMessage(sender, now);
    if (prompt) this.prompt(prompt, now);
    if (role === "result") requests.toolResult(now);
    if (role === "input") requests.input(now);
    if (role === "result" || role === "input") return null;
    const current = turns.currentAt(now);
    if (current.isDelegated || current.turn.imported) return null;
    const response = requests.output(role, current, now);
    if (detail?.text) response.turn.turn.answer = detail.text;
    return response.request;
  }

  private prompt({ text, trigger }: Prompt, now: Moment): void {
    const { turns, history, requests } = this.parts;
    const tracked = turns.forPrompt(now, requests.resultAt);
    if (tracked.addPrompt(text, now, trigger)) history?.prompted(tracked.turn);
    requests.prompt(tracked, now);
  }

  private turnEnded(event: Body<"turn-ended">, now: Moment): void {
    const { turns, lines, uncounted, requests, compactions, writers } = this.parts;
    const tracked = turns.ending(event, now);
    if (!tracked) return;
    requests.turnEnded(tracked, now);
    if (event.status === "interrupted") uncounted.seeInterrupt();
    const overlap = writers.turnEnded(tracked, now);
    if (overlap) requests.close(now);
    if (overlap?.tip && !tracked.hasCompacted) tracked.seeContext(lines.contextAt(overlap.tip));
    compactions.turnEnded(tracked, now);
    turns.close(tracked, now);
  }

  private compacted(event: Body<"compacted">, now: Moment): void {
    const { turns, uncounted, compactions } = this.parts;
    if (this.header.firstOwnOrdinal !== null && !turns.latest) {
      uncounted.seeCutStart(this.header.forkedFromId !== null);
      compactions.startFromCheckpoint(now);
    } else if (event.newWindow) {
      compactions.openNewWindow(now);
    } else {
      compactions.install(event, now);
    }
  }

  private compactionEnded(event: Body<"compaction-ended">, now: Moment): void {
    const { turns, uncounted, requests, compactions } = this.parts;
    // Codex 0.34 writes no `compacted` record, and a migration drops those above 16 MiB.
    if (!compactions.isInstalling) {
      const local = requests.latest?.hasOutput === false;
      const missing: EventBody = { kind: "compacted", local, responseId: null, items: [UNKNOWN_SUMMARY] };
      this.compacted(missing, now);
      this.passOn(missing, now, null);
      uncounted.seeCompactionWithoutRecord();
    }
    compactions.ended(event, now);
    turns.currentAt(now).lastUntil(now.at);
  }

  private notice({ notice }: Body<"notice">, now: Moment): void {
    const { turns, requests } = this.parts;
    const tracked = turns.currentAt(now);
    const request = requests.noticed(tracked, now)?.request ?? null;
    tracked.addNotice(notice, this.header.id, request, now);
  }
}
