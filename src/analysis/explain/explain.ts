import { type ContextLeft, explainContextLeft } from "../../model/context-window.ts";
import { familiesOf, familyOf } from "../../model/family.ts";
import { type Finding, isDamage } from "../../model/findings.ts";
import { timeOfRequest } from "../../model/period.ts";
import type { MissingUsage, Request } from "../../model/request.ts";
import type { Session } from "../../model/session.ts";
import type { Source, Time } from "../../model/source.ts";
import type { Thread } from "../../model/thread.ts";
import { type Totals, threadTotals } from "../../model/totals.ts";
import { entryOf, groupBy } from "../../support/collections.ts";
import { type Figure, isExplained } from "./account.ts";
import { type CountedThread, countedThread } from "./counted.ts";
import { Ccusage } from "./figures/ccusage.ts";
import { figuresOf } from "./figures/thread.ts";
import { type Replay, replayOf } from "./replay.ts";

export interface UnrecordedRequest {
  turnIndex: number;
  phase: Request["phase"];
  reason: MissingUsage;
  /** The context before it. An estimate, which enters no total. */
  estimatedInput: number | null;
  at: Time;
  source: Source;
}

export interface ThreadFigures {
  counted: CountedThread;
  totals: Totals;
  figures: Figure[];
  unrecorded: UnrecordedRequest[];
  contextLeft: ContextLeft | null;
  replay: Replay;
}

export interface ThreadExplanation extends ThreadFigures {
  thread: Thread<"counts" | "goals">;
}

export interface Explanation<Explained extends ThreadFigures = ThreadExplanation> {
  threads: Explained[];
  findings: Finding[];
  /** False if anything is unexplained or a file is damaged. */
  sound: boolean;
}

function unrecordedIn(thread: Thread): UnrecordedRequest[] {
  return thread.turns.flatMap(({ index, requests }) =>
    requests.flatMap((request) => {
      const { phase, missing, estimatedInput, source } = request;
      if (!missing) return [];
      return { turnIndex: index, phase, reason: missing, estimatedInput, at: timeOfRequest(request, thread), source };
    }),
  );
}

export function explainThreads({ threads, captures }: Session<"counts" | "goals">): ThreadExplanation[] {
  const updatesOf = groupBy(
    captures.flatMap((capture) => capture.updates),
    (update) => update.threadId,
  );
  const counted = new Map<Thread, CountedThread>();
  const countedOf = (thread: Thread<"counts">) => entryOf(counted, thread, () => countedThread(thread));
  const ccusage = new Ccusage(threads.map(countedOf));
  const parents = new Set(threads.map((thread) => thread.parentId));
  return familiesOf(threads).flatMap((family) =>
    family.map((thread): ThreadExplanation => {
      const updates = updatesOf.get(thread.id) ?? [];
      const children = parents.has(thread.id) ? familyOf(thread, family).slice(1) : [];
      return {
        thread,
        counted: countedOf(thread),
        totals: threadTotals(thread),
        figures: figuresOf(thread, { children, updates, ccusage, countedOf }),
        unrecorded: unrecordedIn(thread),
        contextLeft: explainContextLeft(thread.counter?.context ?? null),
        replay: replayOf(thread, updates),
      };
    }),
  );
}

/** Codex's rules for a goal change between versions, so a remainder there casts no doubt on the recorded usage. */
const isSound = (figure: Figure): boolean => isExplained(figure) || figure.name === "goal-tokens";

/** `others` are the findings that belong to no thread. */
export function explanationOf<T extends ThreadFigures>(threads: T[], others: readonly Finding[]): Explanation<T> {
  const findings = [...others, ...threads.flatMap(({ counted }) => counted.findings)];
  const sound = threads.every(({ figures }) => figures.every(isSound)) && !findings.some(isDamage);
  return { threads, findings, sound };
}

export const explain = (session: Session<"counts" | "goals">): Explanation =>
  explanationOf(explainThreads(session), session.findings);
