import type { Body } from "../../model/events.ts";
import type { Source, Time } from "../../model/source.ts";
import type { RealtimeChange, Turn } from "../../model/turn.ts";

/** A turn, with what the ledger must remember while it reads on. */
export interface Draft {
  readonly turn: Turn;
  /** Whether a start record opened it. Up to Codex 0.98 only the prompt does, and nothing marks the end. */
  marked: boolean;
  open: boolean;
  /** Whether the model's last word was a message rather than a tool call. */
  answered: boolean;
  /** Whether Codex has begun to build a request for it. */
  prepared: boolean;
  reviewing: boolean;
  readonly ordinal: number | null;
  /** Which of the thread's files it began in. */
  readonly rollout: number;
  /** How many states the counter had had when the turn began, and when it ended. */
  readonly firstState: number;
  endState: number;
}

/** Where the ledger stands. */
export interface Place {
  source: Source;
  at: Time;
  rollout: number;
  states: number;
}

/** Opens and closes a thread's turns. With two writers, or after a kill, several are open at once. */
export class TurnBook {
  readonly drafts: Draft[] = [];
  /** The turn that began last. */
  latest: Draft | undefined;
  private readonly open: Draft[] = [];
  private readonly byId = new Map<string, Draft>();
  private realtime = false;
  private realtimeChanges: RealtimeChange[] = [];

  /** The turn that a record without a turn id belongs to. */
  get current(): Draft | undefined {
    const { latest } = this;
    if (!latest || latest.open) return latest;
    return this.open.at(-1) ?? latest;
  }

  find(id: string | null): Draft | undefined {
    return id === null ? undefined : this.byId.get(id);
  }

  begin(place: Place, kind: Turn["kind"] = "prompt", ordinal: number | null = null): Draft {
    const previous = this.latest;
    if (previous?.open && !previous.marked) this.close(previous, place);
    const turn: Turn = {
      index: 0,
      id: null,
      kind,
      status: "unfinished",
      settled: false,
      error: null,
      rolledBack: false,
      realtime: this.realtime,
      realtimeChanges: this.realtimeChanges,
      source: place.source,
      startedAt: place.at,
      promptedAt: null,
      endedAt: place.at,
      prompt: null,
      steering: [],
      planMode: false,
      answer: null,
      requests: [],
      compactions: [],
      context: null,
      delegateTurnId: null,
      origin: null,
      notices: [],
      noticeCoverage: "none",
    };
    this.realtimeChanges = [];
    const draft: Draft = {
      turn,
      marked: false,
      open: true,
      answered: false,
      prepared: false,
      reviewing: false,
      ordinal,
      rollout: place.rollout,
      firstState: place.states,
      endState: Number.POSITIVE_INFINITY,
    };
    this.drafts.push(draft);
    this.latest = draft;
    this.open.push(draft);
    return draft;
  }

  start({ turnId, ordinal }: Body<"turn-started">, place: Place): void {
    const { latest } = this;
    // A review's start record is the reviewer's, passed on. Its end record is the parent's own.
    const forReview = latest?.reviewing && !latest.marked;
    const draft = forReview ? latest : this.begin(place, "prompt", ordinal);
    draft.marked = true;
    if (forReview) draft.turn.delegateTurnId = turnId;
    else this.name(draft, turnId);
  }

  startReview(turnId: string | null, place: Place): void {
    const started = this.find(turnId);
    const draft = started?.open ? started : this.begin(place);
    draft.turn.kind = "review";
    draft.reviewing = true;
    this.name(draft, turnId);
  }

  /** The open turn that an end record closes, if any. */
  endedBy(turnId: string | null): Draft | undefined {
    const named = this.find(turnId);
    const draft = named ?? this.latest;
    if (!draft?.open || (!named && turnId !== null && draft.turn.id !== null)) return undefined;
    if (draft.turn.id === null) this.name(draft, turnId);
    return draft;
  }

  close(draft: Draft, place: Place): void {
    draft.open = false;
    draft.reviewing = false;
    draft.endState = place.states;
    draft.turn.settled = true;
    this.open.splice(this.open.lastIndexOf(draft), 1);
  }

  /** A change takes effect with the next turn, which is also where older versions first show it. */
  changeRealtime(active: boolean, at: Time): void {
    this.realtime = active;
    this.realtimeChanges.push({ active, at, timing: at === null ? "unknown" : "recorded" });
  }

  seeRealtime(active: boolean, { turn }: Draft, at: Time): void {
    if (active === turn.realtime) return;
    turn.realtime = active;
    if (this.realtimeChanges.length > 0) return;
    this.realtime = active;
    turn.realtimeChanges.push({ active, at, timing: at === null ? "unknown" : "inferred" });
  }

  /** Codex counts the turns that a user began. What stands between them goes with them. */
  rollBack(count: number): Turn[] {
    const undone: Turn[] = [];
    for (let index = this.drafts.length - 1, left = count; index >= 0 && left > 0; index--) {
      const turn = this.drafts[index]?.turn;
      if (!turn || turn.rolledBack) continue;
      turn.rolledBack = true;
      undone.push(turn);
      if (turn.prompt !== null) left--;
    }
    return undone;
  }

  /** A revert goes on in a new file from a point in an earlier one. `rollout` is -1 if that file is a parent's. */
  revert(rollout: number, endOrdinal: number): Turn[] {
    let cut = false;
    const undone: Turn[] = [];
    for (const { turn, ...draft } of this.drafts) {
      cut ||= draft.rollout > rollout || (draft.rollout === rollout && (draft.ordinal ?? -1) >= endOrdinal);
      if (cut && !turn.rolledBack) undone.push(turn);
      turn.rolledBack ||= cut;
    }
    return undone;
  }

  private name(draft: Draft, id: string | null): void {
    draft.turn.id = id;
    if (id !== null) this.byId.set(id, draft);
  }
}

/** Until its end record comes, a turn lasts as long as its latest activity. */
export function touch(draft: Draft, at: Time): void {
  if (draft.open && at !== null) draft.turn.endedAt = Math.max(at, draft.turn.endedAt ?? at);
}
