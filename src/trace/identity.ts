// An id says what a span is, and not what it says, so a span keeps its id when its turn ends, when Codex migrates the
// file, and when a release adds an attribute. Backends rely on that: test/trace/identity.test.js pins the ids.
import { hash } from "node:crypto";
import { type Family, isChild, type PlacedTurn } from "../model/family.ts";
import type { Need } from "../model/needs.ts";
import type { Compaction, Install, Request } from "../model/request.ts";
import type { Thread } from "../model/thread.ts";
import type { CallLists, ToolCall } from "../model/tool-call.ts";
import type { Turn } from "../model/turn.ts";
import { entryOf } from "../support/collections.ts";
import { DEFAULT_SERVICE, type SpanContext } from "./span.ts";

/** The choices that ask for a separate copy of the spans, with ids of its own. */
export interface TraceView {
  service: string;
  tracePer: "turn" | "session";
  content: boolean;
  /** Puts each turn's number and tokens into its span's name. */
  nameTurns: boolean;
  /** Is added to every time. */
  shiftMs: number;
  /** A caller's span, under which the turns stand. */
  parent: SpanContext | null;
}

export const PLAIN_VIEW: TraceView = {
  service: DEFAULT_SERVICE,
  tracePer: "turn",
  content: false,
  nameTurns: false,
  shiftMs: 0,
  parent: null,
};

export const viewKey = ({ service, tracePer, content, nameTurns, shiftMs, parent }: TraceView): string =>
  JSON.stringify([service, tracePer, content, nameTurns, shiftMs, parent?.traceId, parent?.spanId]);

/** The thing in a turn that a span stands for. */
export type Subject =
  | { of: "turn" }
  | { of: "request"; request: Request; compaction: Compaction | undefined }
  /** `request` made the summary. It is null for a new context window, which has none. */
  | { of: "install"; install: Install; contextBefore: number | null; request: Request | null }
  | { of: "tool"; call: ToolCall; request: Request };

/** What a turn's spans stand for: the turn itself first, then the rest in the order of the file. */
function subjectsOf(turn: Turn, calls?: CallLists): Subject[] {
  const subjects: Subject[] = [{ of: "turn" }];
  const compactions = new Map(turn.compactions.map((compaction) => [compaction.request, compaction]));
  const windows = [...turn.newWindows];
  const addWindowsBefore = (line: number) => {
    for (let [next] = windows; next && next.install.source.line < line; [next] = windows) {
      subjects.push({ of: "install", install: next.install, contextBefore: next.contextBefore, request: null });
      windows.shift();
    }
  };
  for (const request of turn.requests) {
    addWindowsBefore(request.source.line);
    const compaction = compactions.get(request);
    subjects.push({ of: "request", request, compaction });
    if (compaction?.install)
      subjects.push({ of: "install", install: compaction.install, contextBefore: compaction.contextBefore, request });
    for (const call of calls?.of(request) ?? []) subjects.push({ of: "tool", call, request });
  }
  addWindowsBefore(Number.POSITIVE_INFINITY);
  return subjects;
}

export const isSample = (subject: Subject): boolean => subject.of === "request" && subject.request.phase === "sample";

/** Whether the turn stands for turns that were rolled back, and then removed by `codex migrate-rollouts`. */
export const standsForRemoved = ({ rolledBack, requests }: Turn): boolean =>
  rolledBack && requests[0]?.onlyInTotal === "migration";

/**
 * A turn's number changes when a migration removes turns. Old versions of Codex give a turn no id, or one that starts
 * again at each resume, and a review gets its id only when it ends. Those are known by their start.
 */
function turnName(turn: Turn): string {
  if (turn.kind !== "review" && turn.id?.length === 36) return turn.id;
  return `${standsForRemoved(turn) ? "before" : "at"} ${turn.startedAt}`;
}

/**
 * A request is known by the counts that Codex recorded for it: only newer versions write a response's id, and its
 * place in the turn changes when a migration cuts a subagent's file or a second process writes to the rollout.
 */
function subjectName(subject: Subject): string {
  if (subject.of === "tool") return `tool ${subject.call.id}`;
  const usage = subject.of === "request" && subject.request.usage;
  return usage ? `request ${usage.input} ${usage.output}` : subject.of;
}

/** Gives a function that tells equal names apart, by numbering them. */
function numbering(): (name: string) => string {
  const counts = new Map<string, number>();
  return (name) => {
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return `${name} #${count}`;
  };
}

interface TurnMarks {
  name: string;
  /** The earlier turn whose install no sample has used yet. */
  installedIn: Turn | null;
  /** The turn that begins its trace. */
  first: Turn;
}

function installLeftBy(turn: Turn, before: Turn | null): Turn | null {
  if (turn.compactions.length + turn.newWindows.length === 0) return turn.requests.length > 0 ? null : before;
  const last = subjectsOf(turn).findLast((subject) => subject.of === "install" || isSample(subject));
  return last ? (last.of === "install" ? turn : null) : before;
}

/** A turn that ends with an install shares its trace with the next, which holds the first sample after it. */
function marksOf({ turns }: Thread): TurnMarks[] {
  const numbered = numbering();
  const marks: TurnMarks[] = [];
  for (const [place, turn] of turns.entries()) {
    const [previous, before] = [turns[place - 1], marks[place - 1]];
    const installedIn = previous && before ? installLeftBy(previous, before.installedIn) : null;
    // A turn that was still running when this one began may yet use its install itself.
    const shares = installedIn && previous?.settled && (previous.endedAt ?? 0) <= (turn.startedAt ?? 0);
    marks.push({ name: numbered(turnName(turn)), installedIn, first: shares && before ? before.first : turn });
  }
  return marks;
}

export interface IdentifiedSubject {
  subject: Subject;
  spanId: string;
}

/** The ids of one family's spans, and where each turn stands. */
export class FamilyIds<Needs extends Need> {
  private readonly salt: string;
  private readonly threads: Map<string | null, Thread<Needs>>;
  private readonly marks = new Map<Thread, TurnMarks[]>();
  private readonly callIds = new Map<Turn, Map<ToolCall, string>>();

  constructor(
    private readonly family: Family<Needs>,
    private readonly view: TraceView,
  ) {
    this.salt = viewKey(view);
    this.threads = new Map(family.map((thread) => [thread.id, thread]));
  }

  /** The span of the whole session, if the view has one. */
  get session(): SpanContext | null {
    if (this.view.tracePer !== "session" || this.view.parent) return null;
    return contextIn(hash("sha256", `${this.salt} ${this.family[0].id} session`));
  }

  /** The span of a turn. */
  turn(placed: PlacedTurn): SpanContext {
    return { traceId: this.traceId(placed), spanId: contextIn(this.digest(placed)).spanId };
  }

  subjects(placed: PlacedTurn<"calls">): IdentifiedSubject[] {
    const ofTurn = this.digest(placed);
    const numbered = numbering();
    return subjectsOf(placed.turn, placed.thread.calls).map((subject) => {
      const digest = subject.of === "turn" ? ofTurn : hash("sha256", `${ofTurn} ${numbered(subjectName(subject))}`);
      return { subject, spanId: contextIn(digest).spanId };
    });
  }

  /** The span that a turn stands under, and those that it follows from. */
  placeOf(this: FamilyIds<"calls">, placed: PlacedTurn): { parent: SpanContext | null; links: SpanContext[] } {
    const { thread, turn } = placed;
    const prompting = this.promptingSpan(placed);
    // A guardian judges a call before it runs, so it is no part of that call's span.
    const host = thread.relation === "guardian" && turn.origin?.call && this.hostOf(placed);
    if (host && prompting) return { parent: this.turn(host), links: [prompting] };
    const parent = prompting ?? this.session;
    if (parent) return { parent, links: [] };
    const [first] = thread.turns;
    const previous = thread.turns[turn.index - 2];
    const spawn = first && this.promptingSpan({ thread, turn: first });
    const link = spawn ?? (previous && this.turn({ thread, turn: previous }));
    return { parent: this.view.parent, links: link ? [link] : [] };
  }

  /** The install, of an earlier turn, whose history no sample had used when this turn began. */
  installBefore(placed: PlacedTurn<"calls">): SpanContext | null {
    const turn = this.marksOf(placed).installedIn;
    const earlier = turn && { thread: placed.thread, turn };
    const install = earlier && this.subjects(earlier).findLast(({ subject }) => subject.of === "install");
    return earlier && install ? { traceId: this.traceId(earlier), spanId: install.spanId } : null;
  }

  private traceId(placed: PlacedTurn): string {
    const given = this.view.parent ?? this.session;
    if (given) return given.traceId;
    const host = this.hostOf(placed);
    if (host) return this.traceId(host);
    const { first } = this.marksOf(placed);
    return first === placed.turn ? contextIn(this.digest(placed)).traceId : this.traceId({ ...placed, turn: first });
  }

  /** For a child thread's turn: the parent's turn that prompted it. */
  private hostOf({ thread, turn: { origin } }: PlacedTurn): PlacedTurn<Needs> | null {
    const parent = isChild(thread) && thread !== this.family[0] && this.threads.get(thread.parentId);
    return parent && origin?.prompted ? { thread: parent, turn: origin.turn } : null;
  }

  private promptingSpan(this: FamilyIds<"calls">, placed: PlacedTurn): SpanContext | null {
    const host = this.hostOf(placed);
    if (!host) return null;
    const calls = entryOf(this.callIds, host.turn, () => {
      const subjects = this.subjects(host);
      return new Map(
        subjects.flatMap(({ subject, spanId }) => (subject.of === "tool" ? [[subject.call, spanId]] : [])),
      );
    });
    const { traceId, spanId } = this.turn(host);
    const call = placed.turn.origin?.call;
    return { traceId, spanId: (call && calls.get(call)) ?? spanId };
  }

  private marksOf({ thread, turn }: PlacedTurn): TurnMarks {
    const marks = entryOf(this.marks, thread, () => marksOf(thread))[turn.index - 1];
    if (!marks) throw new RangeError(`the thread has no turn ${turn.index}`);
    return marks;
  }

  private digest(placed: PlacedTurn): string {
    return hash("sha256", `${this.salt} ${placed.thread.id} ${this.marksOf(placed).name}`);
  }
}

const contextIn = (digest: string): SpanContext => ({ traceId: digest.slice(0, 32), spanId: digest.slice(32, 48) });

/**
 * Gives the id of the trace that holds a turn of this family in a plain `inspect export`. A subagent's turn is in the
 * trace of the turn that prompted it, so its id is right only if the family was read with the calls that reach agents.
 */
export function traceIdsOf(family: Family): (placed: PlacedTurn) => string {
  const ids = new FamilyIds<never>(family, PLAIN_VIEW);
  return (placed) => ids.turn(placed).traceId;
}
