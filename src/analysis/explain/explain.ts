import { familyOf } from "../../model/family.ts";
import { type Finding, isDamage } from "../../model/findings.ts";
import type { MissingUsage, Request } from "../../model/request.ts";
import type { Session } from "../../model/session.ts";
import type { Source } from "../../model/source.ts";
import type { Thread } from "../../model/thread.ts";
import { findingsOf, type Totals, threadTotals } from "../../model/totals.ts";
import { groupBy } from "../../support/collections.ts";
import { type Figure, figuresOf, isExplained } from "./figures.ts";
import { type Replay, replayOf } from "./replay.ts";
import { type ContextLeft, contextLeftOf } from "./screen.ts";

export interface UnrecordedRequest {
  turnIndex: number;
  phase: Request["phase"];
  reason: MissingUsage;
  /** The context before it. An estimate, which enters no total. */
  estimatedInput: number | null;
  source: Source;
}

export interface ThreadExplanation {
  thread: Thread;
  totals: Totals;
  figures: Figure[];
  unrecorded: UnrecordedRequest[];
  contextLeft: ContextLeft | null;
  replay: Replay;
}

export interface Explanation {
  threads: ThreadExplanation[];
  findings: Finding[];
  /** False if anything is unexplained or a file is damaged. */
  sound: boolean;
}

function unrecordedIn({ turns }: Thread): UnrecordedRequest[] {
  return turns.flatMap(({ index, requests }) =>
    requests.flatMap(({ phase, missing, estimatedInput, source }) =>
      missing ? [{ turnIndex: index, phase, reason: missing, estimatedInput, source }] : [],
    ),
  );
}

export function explain(session: Session): Explanation {
  const updatesOf = groupBy(
    session.captures.flatMap((capture) => capture.updates),
    (update) => update.threadId,
  );
  const parents = new Set(session.threads.map((thread) => thread.parentId));
  const threads = session.threads.map((thread): ThreadExplanation => {
    const updates = updatesOf.get(thread.id) ?? [];
    const children = parents.has(thread.id) ? familyOf(thread, session.threads).slice(1) : [];
    return {
      thread,
      totals: threadTotals(thread),
      figures: figuresOf(thread, children, updates),
      unrecorded: unrecordedIn(thread),
      contextLeft: contextLeftOf(thread),
      replay: replayOf(thread, updates),
    };
  });
  const findings = findingsOf(session);
  const sound = threads.every(({ figures }) => figures.every(isExplained)) && !findings.some(isDamage);
  return { threads, findings, sound };
}
