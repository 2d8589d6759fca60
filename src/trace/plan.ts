import { familiesOf } from "../model/family.ts";
import type { TimelineNeeds } from "../model/needs.ts";
import type { Session } from "../model/session.ts";
import { FamilyPlanner } from "./family-planner.ts";
import type { PlanOptions, PlanScope, SpanGroup } from "./options.ts";
import { DEFAULT_RESOURCE } from "./span.ts";

export type { PlanOptions, SpanGroup };

export const DEFAULT_PLAN: PlanOptions = {
  tracePer: "turn",
  content: false,
  nameTurns: false,
  tagProject: false,
  shiftMs: 0,
  parent: null,
  resource: DEFAULT_RESOURCE,
};

/** What `--with` added. It is known before the session is read, so it stays the same as the session grows. */
function attachmentsOf({ captures, bundles }: Session<TimelineNeeds>): unknown[] {
  const given = captures.filter(({ kind }) => kind !== "watch");
  return [
    ...given.map(({ kind, notices, turns, responses }) => [kind, notices.length, turns.length, responses.length]),
    ...bundles.map(({ requests, installs, tools }) => [requests.length, installs.length, tools.size]),
  ];
}

/** Plans one turn at a time, each child's turn after the turn that it stands under. */
export function* planSpans(
  session: Session<TimelineNeeds>,
  options: PlanOptions,
  scope: PlanScope = {},
): Generator<SpanGroup> {
  const attachments = attachmentsOf(session);
  for (const family of familiesOf(session.threads))
    yield* new FamilyPlanner(family, options, attachments, scope).groups();
}
