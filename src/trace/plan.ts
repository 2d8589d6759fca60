import { createHash } from "node:crypto";
import {
  type Family,
  familiesOf,
  isChild,
  type PlacedTurn,
  placedTurns,
  turnsByOrigin,
  withDescendants,
} from "../model/family.ts";
import type { Session } from "../model/session.ts";
import type { Thread } from "../model/thread.ts";
import type { ToolCall } from "../model/tool-call.ts";
import { treeTotals } from "../model/totals.ts";
import type { Turn } from "../model/turn.ts";
import { largest } from "../support/collections.ts";
import { type Setting, type Sketch, TurnSketcher, usageValues } from "./bodies.ts";
import { attributes, DEFAULT_RESOURCE, type PlannedSpan, SHORTEST_MS, type SpanContext, type Subject } from "./span.ts";

export interface PlanOptions {
  tracePer: "turn" | "session";
  content: boolean;
  /** Moves the whole session so that it ends at this time. */
  shiftTo: number | null;
  /** A caller's span, under which finished turns stand. */
  parent: SpanContext | null;
  /** Sent beside every span, and so part of what an id stands for. */
  resource: Readonly<Record<string, string>>;
}

export const DEFAULT_PLAN: PlanOptions = {
  tracePer: "turn",
  content: false,
  shiftTo: null,
  parent: null,
  resource: DEFAULT_RESOURCE,
};

/** The spans of one turn, or the one span of a session. */
export interface SpanGroup {
  thread: Thread;
  turn: Turn | null;
  spans: PlannedSpan[];
  /** What each of the spans stands for. Empty for a session's span. */
  subjects: readonly Subject[];
  /** In a trace of its own, because something in it can still change. */
  provisional: boolean;
}

/** Where a turn's spans go. Without a trace id, the turn begins a trace. */
interface Place {
  traceId: string | null;
  parentSpanId: string | null;
  links: SpanContext[];
  provisional: boolean;
}

interface Planned {
  root: SpanContext;
  calls: Map<ToolCall, SpanContext>;
  place: Place;
  /** An install, of this turn or an earlier one, that no sample has used yet. */
  unusedInstall: SpanContext | null;
}

const digest = (value: unknown): string => createHash("sha256").update(JSON.stringify(value)).digest("hex");

const endOf = (threads: readonly Thread[]): number =>
  largest(threads, (thread) =>
    Math.max(
      thread.createdAt ?? 0,
      largest(thread.turns, (turn) => turn.endedAt ?? 0),
    ),
  );

const isCaptured = (turn: Turn): boolean => turn.noticeCoverage !== "none";

/** What `--with` added. It is known before the session is read, so it stays the same as the session grows. */
function attachmentsOf({ captures, bundles }: Session): unknown[] {
  const given = captures.filter(({ kind }) => kind !== "watch");
  return [
    ...given.map(({ kind, notices, turns, responses }) => [kind, notices.length, turns.length, responses.length]),
    ...bundles.map(({ requests, installs, tools }) => [requests.length, installs.length, tools.size]),
  ];
}

/**
 * Backends append and never replace, so a turn's ids are a digest of all that its spans say: no id can be sent with
 * two bodies. A turn joins another's trace only if it can no longer change, so that no trace holds a request twice.
 */
class FamilyPlanner {
  private readonly byOrigin: Map<Turn | undefined, PlacedTurn[]>;
  private readonly planned = new Map<Turn, Planned>();
  private readonly firstInstall = new Map<Thread, number>();
  private readonly salt: string;

  constructor(
    private readonly family: Family,
    private readonly options: PlanOptions,
    private readonly shiftMs: number,
    private readonly attachments: unknown[],
  ) {
    this.byOrigin = turnsByOrigin(family);
    this.salt = digest([
      options.content,
      options.parent,
      Object.entries(options.resource).sort(),
      shiftMs,
      attachments,
    ]);
    for (const thread of family) {
      const turn = thread.turns.find(({ compactions }) => compactions.some(({ install }) => install));
      this.firstInstall.set(thread, turn?.index ?? Number.POSITIVE_INFINITY);
    }
  }

  *groups(): Generator<SpanGroup> {
    const [thread] = this.family;
    const session = this.options.tracePer === "session" && !this.options.parent ? this.sessionSpan() : null;
    const provisional = placedTurns(this.family).some(({ turn }) => !turn.settled);
    if (session) yield { thread, turn: null, spans: [session], subjects: [], provisional };
    for (const placed of this.byOrigin.get(undefined) ?? []) {
      for (const one of withDescendants(placed, this.byOrigin)) {
        const under = session && (this.promptingSpan(one.turn) ?? session);
        yield this.planTurn(
          one,
          under ? { traceId: under.traceId, parentSpanId: under.spanId, links: [], provisional } : this.placeOf(one),
        );
      }
    }
  }

  private sketch({ thread, turn }: PlacedTurn): Sketch[] {
    const setting: Setting = {
      thread,
      sessionId: this.family[0].id,
      content: this.options.content,
      shiftMs: this.shiftMs,
    };
    return new TurnSketcher(setting, turn, turn.index > (this.firstInstall.get(thread) ?? 0)).sketches();
  }

  /** Costs a second pass over the turns, and no memory. */
  private digestOf(turns: readonly PlacedTurn[]): string {
    return digest(turns.map((placed) => digest(this.sketch(placed).map(({ body }) => body))));
  }

  private sessionSpan(): PlannedSpan {
    const [thread] = this.family;
    const id = digest([this.salt, "session", thread.id, this.digestOf(placedTurns(this.family))]);
    const startMs = (thread.turns[0]?.startedAt ?? thread.createdAt ?? 0) + this.shiftMs;
    const values = {
      "gen_ai.conversation.id": thread.id,
      "rollout.session.id": thread.id,
      "rollout.shift.offset_ms": this.shiftMs || null,
    };
    return {
      traceId: id.slice(0, 32),
      spanId: id.slice(32, 48),
      parentSpanId: null,
      name: "session",
      kind: "internal",
      startMs,
      endMs: Math.max(startMs + SHORTEST_MS, endOf(this.family) + this.shiftMs),
      attributes: attributes({ ...values, ...usageValues("rollout.session", treeTotals(this.family)) }),
      events: [],
      links: [],
      error: null,
    };
  }

  private promptingSpan({ origin }: Turn): SpanContext | undefined {
    const host = origin?.prompted ? this.planned.get(origin.turn) : undefined;
    return (origin?.call && host?.calls.get(origin.call)) || host?.root;
  }

  /** What `watch` captured is part of a trace's id only if the turn that begins the trace was watched. */
  private mayJoin(guest: Turn, host: Turn): boolean {
    return guest.settled && (!isCaptured(guest) || isCaptured(host) || this.attachments.length > 0);
  }

  private placeOf({ thread, turn }: PlacedTurn): Place {
    const prompting = this.promptingSpan(turn);
    const host = turn.origin && this.planned.get(turn.origin.turn);
    if (prompting && host && turn.origin) {
      const { provisional } = host.place;
      if (provisional || this.mayJoin(turn, turn.origin.turn))
        return { traceId: prompting.traceId, parentSpanId: prompting.spanId, links: [], provisional };
      return { traceId: null, parentSpanId: null, links: [prompting], provisional: !turn.settled };
    }

    // Only a turn that had ended when this one began is sure to keep its ids.
    const endedBefore = (other: Turn) =>
      other.settled &&
      (other.endedAt ?? 0) <= (turn.startedAt ?? 0) &&
      this.planned.get(other)?.place.provisional === false;
    const spawn = isChild(thread) && turn.origin ? thread.turns[0] : undefined;
    const before = spawn ? undefined : findBefore(thread.turns, turn, endedBefore);
    const spawnSpan = spawn?.origin && endedBefore(spawn.origin.turn) ? this.promptingSpan(spawn) : undefined;
    const previous = before && this.planned.get(before);
    const links = [spawnSpan ?? previous?.root].filter((link) => link !== undefined);
    const { parent } = this.options;
    if (parent && turn.settled)
      return { traceId: parent.traceId, parentSpanId: parent.spanId, links, provisional: false };

    const sharesTrace =
      before?.index === turn.index - 1 && previous?.unusedInstall && !parent && this.mayJoin(turn, before);
    return {
      traceId: sharesTrace ? previous.root.traceId : null,
      parentSpanId: null,
      links: parent ? [...links, parent] : links,
      provisional: !turn.settled,
    };
  }

  private planTurn(placed: PlacedTurn, place: Place): SpanGroup {
    const { thread, turn } = placed;
    const sketches = this.sketch(placed);
    const previous = thread.turns[turn.index - 2];
    const before = previous && this.planned.get(previous);
    let unusedInstall = before && (place.provisional || !before.place.provisional) ? before.unusedInstall : null;
    const guests =
      place.provisional && !place.traceId ? this.digestOf(withDescendants(placed, this.byOrigin).slice(1)) : null;
    const id = digest([
      this.salt,
      place.traceId,
      place.parentSpanId,
      place.links,
      unusedInstall,
      guests,
      sketches.map(({ body }) => body),
    ]);
    const traceId = place.traceId ?? id.slice(0, 32);
    const spanId = (index: number) =>
      id.slice(32, 40) + ((Number.parseInt(id.slice(40, 48), 16) + index) >>> 0).toString(16).padStart(8, "0");

    const root = { traceId, spanId: spanId(0) };
    const calls = new Map<ToolCall, SpanContext>();
    const spans = sketches.map((sketch, index): PlannedSpan => {
      const context = { traceId, spanId: spanId(index) };
      let links = sketch.of === "turn" ? place.links : [];
      if (sketch.of === "install") {
        links = [{ traceId, spanId: spanId(index - 1) }];
        unusedInstall = context;
      } else if (sketch.of === "request" && sketch.request.phase === "sample" && unusedInstall) {
        links = [unusedInstall];
        unusedInstall = null;
      } else if (sketch.of === "tool" && this.byOrigin.has(turn)) {
        calls.set(sketch.call, context);
      }
      return {
        ...context,
        parentSpanId: sketch.of === "turn" ? place.parentSpanId : root.spanId,
        ...sketch.body,
        links,
      };
    });
    this.planned.set(turn, { root, calls, place, unusedInstall });
    return { thread, turn, spans, subjects: sketches, provisional: place.provisional };
  }
}

function findBefore(turns: readonly Turn[], turn: Turn, matches: (other: Turn) => boolean): Turn | undefined {
  for (let position = turn.index - 2; position >= 0; position--) {
    const other = turns[position];
    if (other && matches(other)) return other;
  }
  return undefined;
}

/** Plans one turn at a time, each child's turn after the turn that it stands under. */
export function* planSpans(session: Session, options: PlanOptions): Generator<SpanGroup> {
  const shiftMs = options.shiftTo === null ? 0 : options.shiftTo - endOf(session.threads);
  const attachments = attachmentsOf(session);
  for (const family of familiesOf(session.threads))
    yield* new FamilyPlanner(family, options, shiftMs, attachments).groups();
}
