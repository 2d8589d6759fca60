import { type Family, type PlacedTurn, placedTurns, withDescendants } from "../model/family.ts";
import type { TimelineNeeds } from "../model/needs.ts";
import type { Thread } from "../model/thread.ts";
import type { Turn } from "../model/turn.ts";
import { entryOf, groupBy } from "../support/collections.ts";
import { sessionBody, TurnSketcher } from "./bodies.ts";
import { digest, nthSpan, rootOf } from "./ids.ts";
import type { PlanOptions, PlanScope, SpanGroup } from "./options.ts";
import { type Place, Placement, under } from "./placement.ts";
import { type Setting, settingOf } from "./setting.ts";
import type { PlannedSpan, SpanBody, Subject } from "./span.ts";
import { subjectsOf } from "./subjects.ts";

/** Leaves out the turns at the top of a family that were planned before, unless a child's turn stands under them. */
function turnsToWalk(
  [thread, ...children]: Family<TimelineNeeds>,
  fresh: readonly PlacedTurn<TimelineNeeds>[],
): PlacedTurn<TimelineNeeds>[] {
  const guests = placedTurns(children);
  const needed = new Set([...fresh.map(({ turn }) => turn), ...guests.flatMap(({ turn }) => turn.origin?.turn ?? [])]);
  const own = [...needed].filter((turn) => thread.turns[turn.index - 1] === turn).sort((a, b) => a.index - b.index);
  return [...own.map((turn) => ({ thread, turn })), ...guests];
}

/** Backends append and never replace, so a turn's ids are a digest of all that its spans say. No id gets two bodies. */
export class FamilyPlanner {
  private readonly byOrigin: Map<Turn | undefined, PlacedTurn<TimelineNeeds>[]>;
  private readonly placement: Placement;
  private readonly settings = new Map<Thread<TimelineNeeds>, Setting>();
  private readonly salt: string;

  constructor(
    private readonly family: Family<TimelineNeeds>,
    private readonly options: PlanOptions,
    attachments: unknown[],
    private readonly scope: PlanScope,
  ) {
    const { content, parent, resource, shiftMs } = options;
    const { growth } = scope;
    const walk = growth ? turnsToWalk(family, growth.fresh) : placedTurns(family);
    this.byOrigin = groupBy(walk, ({ turn }) => turn.origin?.turn);
    // A turn of the walk is known only once the walk has reached it, as it would be without a memory.
    const walked = new Set(growth && walk.map(({ turn }) => turn));
    const recall = (turn: Turn) => (walked.has(turn) ? undefined : growth?.memory.turns.get(turn));
    this.placement = new Placement(parent, attachments.length > 0, recall);
    this.salt = digest([content, parent, Object.entries(resource).sort(), shiftMs, attachments]);
  }

  *groups(): Generator<SpanGroup> {
    const { isWanted = () => true, growth } = this.scope;
    const { placement } = this;
    const session = this.options.tracePer === "session" && !this.options.parent ? this.sessionGroup() : null;
    if (session) yield session;
    for (const top of this.byOrigin.get(undefined) ?? []) {
      for (const placed of withDescendants(top, this.byOrigin)) {
        const wanted = session !== null || isWanted(placed);
        const recalled = wanted ? undefined : growth?.memory.turns.get(placed.turn);
        if (recalled) {
          placement.add(placed.turn, recalled);
          continue;
        }
        const place = session
          ? under(placement.promptingSpan(placed.turn) ?? session.spans[0], session.provisional)
          : placement.placeOf(placed);
        const group = this.planTurn(placed, place);
        const planned = placement.planned(placed.turn);
        if (planned && !planned.provisional) growth?.memory.turns.set(placed.turn, planned);
        if (wanted) yield group;
      }
    }
  }

  private settingOf(thread: Thread<TimelineNeeds>): Setting {
    return entryOf(this.settings, thread, () =>
      settingOf(thread, this.family[0], this.options, this.scope.growth?.memory.misses),
    );
  }

  private bodiesOf(
    { thread, turn }: PlacedTurn<TimelineNeeds>,
    subjects: readonly Subject[] = subjectsOf(turn, thread.calls),
  ): SpanBody[] {
    const sketcher = new TurnSketcher(this.settingOf(thread), turn);
    return subjects.map((subject) => sketcher.bodyOf(subject));
  }

  /** Costs a second pass over the turns, and no memory. */
  private digestOf(turns: readonly PlacedTurn<TimelineNeeds>[]): string {
    return digest(turns.map((placed) => digest(this.bodiesOf(placed))));
  }

  private sessionGroup(): SpanGroup & { spans: [PlannedSpan] } {
    const [thread] = this.family;
    const turns = placedTurns(this.family);
    const body = sessionBody(this.family, this.settingOf(thread));
    const root = rootOf(digest([this.salt, body, this.digestOf(turns)]));
    const provisional = turns.some(({ turn }) => !turn.settled);
    return {
      thread,
      turn: null,
      spans: [{ ...root, parentSpanId: null, ...body, links: [] }],
      subjects: [],
      provisional,
    };
  }

  private planTurn(placed: PlacedTurn<TimelineNeeds>, place: Place): SpanGroup {
    const { thread, turn } = placed;
    const { provisional } = place;
    const subjects = subjectsOf(turn, thread.calls);
    const bodies = this.bodiesOf(placed, subjects);
    const previous = thread.turns[turn.index - 2];
    const before = previous && this.placement.planned(previous);
    let unusedInstall = before && (provisional || !before.provisional) ? before.unusedInstall : null;
    // Unfinished subagents' turns join an unfinished turn's trace, so its id must change whenever they do.
    const guests =
      provisional && !place.traceId ? this.digestOf(withDescendants(placed, this.byOrigin).slice(1)) : null;
    const id = digest([this.salt, place.traceId, place.parentSpanId, place.links, unusedInstall, guests, bodies]);
    const root = rootOf(id, place.traceId);

    let latestRequest = root;
    const spans = bodies.map((body, position): PlannedSpan => {
      const subject = subjects[position];
      const context = nthSpan(root, position);
      let links = position === 0 ? place.links : [];
      if (subject?.of === "install") {
        if (subject.compaction) links = [nthSpan(root, position - 1)];
        unusedInstall = context;
      } else if (subject?.of === "request" && subject.request.phase === "sample" && unusedInstall) {
        links = [unusedInstall];
        unusedInstall = null;
      }
      const { name, kind, startMs, endMs, attributes, events, error } = body;
      const { traceId, spanId } = context;
      if (subject?.of === "request") latestRequest = context;
      // The provider runs a hosted tool inside the request. Every other tool runs between requests.
      const parent = subject?.of === "tool" && subject.call.hosted ? latestRequest : root;
      const parentSpanId = position === 0 ? place.parentSpanId : parent.spanId;
      return { traceId, spanId, parentSpanId, name, kind, startMs, endMs, attributes, events, error, links };
    });
    this.placement.add(turn, { root, provisional, unusedInstall, calls: thread.calls });
    return { thread, turn, spans, subjects, provisional };
  }
}
