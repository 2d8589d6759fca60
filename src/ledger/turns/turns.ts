import type { Body } from "../../model/events.ts";
import type { Time } from "../../model/source.ts";
import type { Turn, TurnTrigger } from "../../model/turn.ts";
import { type Moment, msSince } from "../moment.ts";
import { Realtime } from "./realtime.ts";
import { TrackedTurn } from "./tracked-turn.ts";

/** Without `task_started`, a prompt this soon after a tool's result was typed into the running turn. */
const STEER_MS = 1000;

/** Without `task_started`, a compaction this soon before a prompt was run for that prompt. */
const PRE_TURN_MS = 50;

/** `started_at` is in whole seconds, so it can lie a second before a line that was written at once. */
const LATE_START_MS = 2000;

/** Opens and closes a thread's turns. With two writers, or after Codex was killed, several are open at once. */
export class Turns {
  readonly all: TrackedTurn[] = [];
  readonly open: TrackedTurn[] = [];
  readonly realtime = new Realtime();
  private newest: TrackedTurn | undefined;
  private nextOrdinal: number | null = null;
  private readonly byId = new Map<string, TrackedTurn>();

  /** `prompter` is who prompts this thread, where nothing says otherwise. */
  constructor(
    private readonly threadCreatedAt: Time,
    private readonly prompter: TurnTrigger = "user",
  ) {}

  /** The turn that began last. */
  get latest(): TrackedTurn | undefined {
    return this.newest;
  }

  /** The turn that a record without a turn id belongs to: the open one that began last, or else the latest. */
  get current(): TrackedTurn | undefined {
    const { newest } = this;
    return !newest || newest.isOpen ? newest : (this.open.at(-1) ?? newest);
  }

  /** Whether several turns are open, so that several processes may be writing. */
  get overlap(): boolean {
    return this.open.length > 1;
  }

  /** The current turn. A file that begins in mid-turn gets one here. */
  currentAt(now: Moment): TrackedTurn {
    return this.current ?? this.begin(now);
  }

  withId(id: string | null): TrackedTurn | undefined {
    return id === null ? undefined : this.byId.get(id);
  }

  /** Gives the ordinal of the line at which the next turn begins. A revert names its cut by that. */
  expectOrdinal(ordinal: number | null): void {
    this.nextOrdinal = ordinal;
  }

  begin(now: Moment, kind: Turn["kind"] = "prompt"): TrackedTurn {
    const previous = this.newest;
    if (previous?.isOpen && !previous.hasStartRecord) this.close(previous, now);
    const tracked = new TrackedTurn(now, kind, this.nextOrdinal, this.prompter);
    this.nextOrdinal = null;
    this.realtime.turnBegan(tracked.turn);
    this.all.push(tracked);
    this.open.push(tracked);
    this.newest = tracked;
    return tracked;
  }

  started(event: Body<"turn-started">, now: Moment): void {
    const { newest } = this;
    const resumesReview = newest?.isHalfAReview;
    if (resumesReview) {
      newest.enterReview();
      this.open.push(newest);
    }
    // In a review, the `task_started` is the reviewer's, passed on. The `task_complete` is the parent's own.
    if (newest?.isReviewing && (resumesReview || !newest.hasStartRecord)) {
      newest.start(event);
      newest.turn.delegateTurnId = event.turnId;
      return;
    }
    const startedAt = this.trueStart(event, now);
    this.expectOrdinal(event.ordinal);
    const tracked = this.begin(now);
    tracked.start(event);
    tracked.turn.startedAt = startedAt;
    this.name(tracked, event.turnId);
  }

  /** Adds a turn, just before this one, to stand for turns that were rolled back and then removed by a migration. */
  insertRemoved(next: TrackedTurn): TrackedTurn {
    const { file, line } = next.began.source;
    const moment = { ...next.began, source: { file, line: line - 1 }, at: next.turn.startedAt };
    const removed = new TrackedTurn(moment, "prompt", null, this.prompter);
    removed.turn.status = "completed";
    removed.turn.rolledBack = true;
    removed.end(moment);
    this.all.splice(this.all.lastIndexOf(next), 0, removed);
    return removed;
  }

  /** The turn that a prompt opens or steers. `resultAt` is the time of a tool result that the model has yet to see. */
  forPrompt(now: Moment, resultAt: Time): TrackedTurn {
    const { current, newest } = this;
    if (current?.isOpen && current.hasStartRecord) return current;
    return newest?.isOpen && takesPrompt(newest, now, resultAt) ? newest : this.begin(now);
  }

  /** A `turn_context`: Codex is building a request. */
  prepared({ realtime }: Body<"turn-context">, now: Moment): void {
    const { current } = this;
    if (!current?.isOpen) return;
    current.prepare();
    this.realtime.seeInContext(realtime, current.turn, now.at);
  }

  reviewStarted(turnId: string | null, now: Moment): void {
    const named = this.withId(turnId);
    const tracked = named?.isOpen ? named : this.begin(now);
    tracked.enterReview();
    this.name(tracked, turnId);
  }

  reviewEnded(now: Moment): void {
    const tracked = this.currentAt(now);
    tracked.exitReview();
    tracked.lastUntil(now.at);
    if (tracked.hasStartRecord) return;
    tracked.turn.status = "completed";
    this.close(tracked, now);
  }

  /** Gives the open turn that this end record is for, if any. It stays open until `close`, to take its last requests. */
  ending(event: Body<"turn-ended">, now: Moment): TrackedTurn | undefined {
    const { turnId } = event;
    const named = this.withId(turnId);
    const tracked = named ?? this.newest;
    if (!tracked?.isOpen || (!named && turnId !== null && tracked.turn.id !== null)) return undefined;
    if (tracked.turn.id === null) this.name(tracked, turnId);
    // What was written since another turn began went to that one, so only the newest shows whether it was answered.
    tracked.conclude({ ...event, answered: event.answered || tracked !== this.newest }, now);
    tracked.lastUntil(now.at);
    return tracked;
  }

  close(tracked: TrackedTurn, now: Moment): void {
    if (!tracked.isOpen) return;
    tracked.end(now);
    this.open.splice(this.open.lastIndexOf(tracked), 1);
  }

  /** The first `task_started` waits for the file to be made, so its `started_at` can lie well before its line. */
  private trueStart({ startedAt, imported }: Body<"turn-started">, now: Moment): Time {
    if (imported || startedAt === null || now.at === null || now.at - startedAt < LATE_START_MS) return now.at;
    const earliest = this.newest?.turn.endedAt ?? this.threadCreatedAt ?? startedAt;
    return Math.min(now.at, Math.max(startedAt, earliest));
  }

  private name(tracked: TrackedTurn, id: string | null): void {
    tracked.turn.id = id;
    if (id !== null) this.byId.set(id, tracked);
  }
}

/** Whether a prompt joins a turn that has no `task_started`, instead of opening the next. */
function takesPrompt(tracked: TrackedTurn, now: Moment, resultAt: Time): boolean {
  const isWithin = (limit: number, earlier: Time) => (msSince(earlier, now) ?? limit) < limit;
  if (tracked.isReviewing) return true;
  if (tracked.turn.kind === "compact") return isWithin(PRE_TURN_MS, tracked.turn.endedAt);
  return !tracked.isAnswered && isWithin(STEER_MS, resultAt);
}

/**
 * Marks the turns that a `thread_rolled_back` undoes, and gives them, newest first. Codex counts only turns with a
 * prompt. A compaction or a `!` command that stands between two of them goes with them.
 */
export function rollBack(turns: readonly TrackedTurn[], count: number): Turn[] {
  const undone: Turn[] = [];
  for (let index = turns.length - 1, left = count; index >= 0 && left > 0; index--) {
    const turn = turns[index]?.turn;
    if (!turn || turn.rolledBack) continue;
    turn.rolledBack = true;
    undone.push(turn);
    if (turn.promptedAt !== null) left--;
  }
  return undone;
}

/**
 * A revert goes on in a new file from an ordinal in an earlier rollout. Marks the turns after that point, and gives
 * them. `rollout` is -1 if the point lies before all of the thread's own rollouts.
 */
export function revert(turns: readonly TrackedTurn[], rollout: number, endOrdinal: number): Turn[] {
  const first = turns.findIndex(
    ({ began, ordinal }) => began.rollout > rollout || (began.rollout === rollout && (ordinal ?? -1) >= endOrdinal),
  );
  const undone = first === -1 ? [] : turns.slice(first).flatMap(({ turn }) => (turn.rolledBack ? [] : [turn]));
  for (const turn of undone) turn.rolledBack = true;
  return undone;
}
