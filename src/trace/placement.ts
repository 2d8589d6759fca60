import { isChild, type PlacedTurn } from "../model/family.ts";
import type { TimelineNeeds } from "../model/needs.ts";
import type { ToolCall } from "../model/tool-call.ts";
import type { Turn } from "../model/turn.ts";
import { entryOf } from "../support/collections.ts";
import { nthSpan } from "./ids.ts";
import type { PlannedTurn } from "./plan-memory.ts";
import type { SpanContext } from "./span.ts";
import { subjectsOf } from "./subjects.ts";

/** Where a turn's spans go. Without a trace id, the turn begins a trace. */
export interface Place {
  traceId: string | null;
  parentSpanId: string | null;
  links: SpanContext[];
  provisional: boolean;
}

export const under = ({ traceId, spanId }: SpanContext, provisional: boolean, links: SpanContext[] = []): Place => ({
  traceId,
  parentSpanId: spanId,
  links,
  provisional,
});

const isCaptured = (turn: Turn): boolean => turn.noticeCoverage !== "none";

function findBefore(turns: readonly Turn[], turn: Turn, matches: (other: Turn) => boolean): Turn | undefined {
  for (let position = turn.index - 2; position >= 0; position--) {
    const other = turns[position];
    if (other && matches(other)) return other;
  }
  return undefined;
}

/**
 * Decides which trace a turn goes into, from the turns that were planned before it. A turn joins another's trace only
 * if it can no longer change. Otherwise a second export would put its requests into that trace twice.
 */
export class Placement {
  private readonly turns = new Map<Turn, PlannedTurn>();
  private readonly callPositions = new Map<Turn, Map<ToolCall, number>>();

  constructor(
    /** The caller's span, from `--traceparent`. */
    private readonly parent: SpanContext | null,
    /** Whether `--with` was given, which makes every trace a copy of its own. */
    private readonly hasAttachments: boolean,
    /** Gives a turn that an earlier plan placed, and that this one passes over. */
    private readonly recall: (turn: Turn) => PlannedTurn | undefined,
  ) {}

  add(turn: Turn, planned: PlannedTurn): void {
    this.turns.set(turn, planned);
  }

  planned(turn: Turn): PlannedTurn | undefined {
    return this.turns.get(turn) ?? this.recall(turn);
  }

  /** For a child thread's turn: the span of the call that prompted it, or else of the parent's turn. */
  promptingSpan({ origin }: Turn): SpanContext | undefined {
    const host = origin?.prompted ? this.planned(origin.turn) : undefined;
    if (!host || !origin?.call) return host?.root;
    const positions = entryOf(this.callPositions, origin.turn, () => {
      const subjects = subjectsOf(origin.turn, host.calls);
      return new Map(subjects.flatMap((one, position) => (one.of === "tool" ? [[one.call, position]] : [])));
    });
    return nthSpan(host.root, positions.get(origin.call) ?? 0);
  }

  placeOf(placed: PlacedTurn<TimelineNeeds>): Place {
    const { turn } = placed;
    const prompting = this.promptingSpan(turn);
    const host = turn.origin && this.planned(turn.origin.turn);
    if (!prompting || !host || !turn.origin) return this.placeOfUnprompted(placed);
    if (host.provisional || this.mayJoin(turn, turn.origin.turn)) return under(prompting, host.provisional);
    return { traceId: null, parentSpanId: null, links: [prompting], provisional: !turn.settled };
  }

  /** What `watch` captured is part of a trace's id only if the turn that begins the trace was watched. */
  private mayJoin(guest: Turn, host: Turn): boolean {
    return guest.settled && (!isCaptured(guest) || isCaptured(host) || this.hasAttachments);
  }

  private placeOfUnprompted({ thread, turn }: PlacedTurn<TimelineNeeds>): Place {
    // Only a turn that had ended when this one began is sure to keep its ids, and so can be linked to.
    const endedBefore = (other: Turn) =>
      other.settled && (other.endedAt ?? 0) <= (turn.startedAt ?? 0) && this.planned(other)?.provisional === false;
    const spawn = isChild(thread) && turn.origin ? thread.turns[0] : undefined;
    const before = spawn ? undefined : findBefore(thread.turns, turn, endedBefore);
    const spawnSpan = spawn?.origin && endedBefore(spawn.origin.turn) ? this.promptingSpan(spawn) : undefined;
    const previous = before && this.planned(before);
    const links = [spawnSpan ?? previous?.root].filter((link) => link !== undefined);
    const { parent } = this;
    if (parent && turn.settled) return under(parent, false, links);

    // A turn that ended with an install shares its trace with the next, which holds the first sample after it.
    const sharesTrace =
      before?.index === turn.index - 1 && previous?.unusedInstall && !parent && this.mayJoin(turn, before);
    return {
      traceId: sharesTrace ? previous.root.traceId : null,
      parentSpanId: null,
      links: parent ? [...links, parent] : links,
      provisional: !turn.settled,
    };
  }
}
