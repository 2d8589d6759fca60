import type { Thread } from "../../model/thread.ts";
import type { Turn } from "../../model/turn.ts";
import { groupBy } from "../../support/collections.ts";
import type { SpanGroup } from "../../trace/plan.ts";
import type { PlannedSpan } from "../../trace/span.ts";

export interface TimelineRow {
  span: PlannedSpan;
  depth: number;
  /** The kind of span, for its colour. */
  kind: "turn" | "sample" | "compact" | "install" | "tool";
  tokens: number | null;
  inferred: boolean;
}

/** One turn with all that stands under it. Each has a scale of its own, which folds away the idle time between turns. */
export interface Timeline {
  thread: Thread;
  turn: Turn;
  rows: TimelineRow[];
  startMs: number;
  endMs: number;
}

function rowOf(span: PlannedSpan, depth: number): TimelineRow {
  const { attributes, name } = span;
  const kind =
    name === "sample" || name === "compact" || name === "install"
      ? name
      : name.startsWith("execute_tool")
        ? "tool"
        : "turn";
  const input = attributes["gen_ai.usage.input_tokens"];
  const tokens =
    input === undefined
      ? attributes["rollout.turn.usage.total_tokens"]
      : Number(input) + Number(attributes["gen_ai.usage.output_tokens"]);
  return {
    span,
    depth,
    kind,
    tokens: tokens === undefined ? null : Number(tokens),
    inferred: attributes["rollout.timing"] !== "recorded",
  };
}

function timelineOf(groups: readonly SpanGroup[]): Timeline[] {
  const [first] = groups;
  const root = first?.spans[0];
  if (!first?.turn || !root) return [];
  const children = groupBy(
    groups.flatMap((group) => group.spans),
    (span) => span.parentSpanId,
  );
  const descend = (span: PlannedSpan, depth: number): TimelineRow[] => [
    rowOf(span, depth),
    ...(children.get(span.spanId) ?? []).flatMap((child) => descend(child, depth + 1)),
  ];
  const rows = (children.get(root.parentSpanId) ?? []).flatMap((span) => descend(span, span === root ? 0 : 1));
  const startMs = rows.reduce((earliest, { span }) => Math.min(earliest, span.startMs), root.startMs);
  return [
    {
      thread: first.thread,
      turn: first.turn,
      rows,
      startMs,
      endMs: rows.reduce((latest, { span }) => Math.max(latest, span.endMs), 0),
    },
  ];
}

/** Takes the plan of one trace for each session, in which every child's turn stands under the call that prompted it. */
export function* timelines(groups: Iterable<SpanGroup>): Generator<Timeline> {
  let ofTurn: SpanGroup[] = [];
  for (const group of groups) {
    if (!group.turn?.origin) {
      yield* timelineOf(ofTurn);
      ofTurn = [];
    }
    if (group.turn) ofTurn.push(group);
  }
  yield* timelineOf(ofTurn);
}

export const spanLabel = ({ name }: PlannedSpan): string =>
  name.replace(/^execute_tool /, "").replace(/^invoke_agent /, "agent ");
