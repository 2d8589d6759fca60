import type { Family } from "../model/family.ts";
import { type Notice, waitForTextMs } from "../model/notice.ts";
import type { Compaction, Request } from "../model/request.ts";
import type { Interval, Source, Time } from "../model/source.ts";
import type { Thread } from "../model/thread.ts";
import { callInterval, type ToolCall } from "../model/tool-call.ts";
import { totalsOf, treeTotals } from "../model/totals.ts";
import { compactionPlace, type Turn } from "../model/turn.ts";
import { largest } from "../support/collections.ts";
import { grouped } from "../support/words.ts";
import {
  agentName,
  installValues,
  noticeValues,
  requestValues,
  sessionValues,
  type ThreadFacts,
  toolValues,
  turnValues,
} from "./attributes.ts";
import type { Subject } from "./identity.ts";
import { attributes, SHORTEST_MS, type SpanBody, type SpanEvent, type Values } from "./span.ts";

const MAX_NAME_LENGTH = 200;

/** When the last of these threads' turns ended. */
export const endOf = (threads: readonly Thread[]): number =>
  largest(threads, ({ createdAt, turns }) =>
    Math.max(
      createdAt ?? 0,
      largest(turns, (turn) => turn.endedAt ?? 0),
    ),
  );

export function sessionBody(family: Family, facts: ThreadFacts): SpanBody {
  const { thread, options } = facts;
  const startMs = (thread.turns[0]?.startedAt ?? thread.createdAt ?? 0) + options.shiftMs;
  return {
    name: "session",
    kind: "internal",
    startMs,
    endMs: Math.max(startMs + SHORTEST_MS, endOf(family) + options.shiftMs),
    attributes: attributes(...sessionValues(facts, treeTotals(family))),
    events: [],
    error: null,
  };
}

/** Works out the names, times and statuses of one turn's spans. Ask for them in the order of the file. */
export class TurnBodies {
  private phaseEndMs = 0;
  private requests = 0;
  private compacted: boolean;

  constructor(
    private readonly facts: ThreadFacts,
    private readonly turn: Turn,
  ) {
    this.compacted = turn.index > facts.firstInstall;
  }

  of(subject: Subject): SpanBody {
    switch (subject.of) {
      case "turn":
        return this.turnBody();
      case "request":
        return this.requestBody(subject.request, subject.compaction);
      case "install":
        this.compacted = true;
        return this.phaseBody(
          "install",
          subject.install,
          [installValues(subject.install, subject.contextBefore)],
          null,
        );
      case "tool":
        return this.toolBody(subject.call);
    }
  }

  private time(time: Time): number {
    return (time ?? this.turn.startedAt ?? this.facts.thread.createdAt ?? 0) + this.facts.options.shiftMs;
  }

  private body(name: string, what: Interval & { source: Source }, values: Values[], error: string | null): SpanBody {
    const startMs = this.time(what.startedAt);
    const common = {
      "rollout.turn.index": this.turn.index,
      "rollout.timing": what.timing,
      "rollout.source.line": what.source.line,
      "error.type": error,
    };
    return {
      name: name.slice(0, MAX_NAME_LENGTH),
      kind: "internal",
      startMs,
      endMs: Math.max(startMs + SHORTEST_MS, this.time(what.endedAt ?? what.startedAt)),
      attributes: attributes(...values, this.facts.everywhere, common),
      events: [],
      error,
    };
  }

  /** A phase of no length is given a microsecond, and the next must not overlap that. */
  private phaseBody(
    name: string,
    phase: Interval & { source: Source },
    values: Values[],
    error: string | null,
  ): SpanBody {
    const body = this.body(name, phase, values, error);
    if (Math.floor(this.phaseEndMs) === body.startMs) body.startMs = this.phaseEndMs;
    body.endMs = Math.max(body.startMs + SHORTEST_MS, body.endMs);
    this.phaseEndMs = body.endMs;
    return body;
  }

  private turnName(): string {
    const name = `invoke_agent ${agentName(this.facts)}`;
    if (!this.facts.options.nameTurns) return name;
    const { usage, recordedRequests, unrecordedRequests } = totalsOf(this.turn.requests);
    const known = `${grouped(usage.total)}${unrecordedRequests > 0 ? "+" : ""} tokens`;
    return `${name}, turn ${this.turn.index}, ${recordedRequests === 0 && unrecordedRequests > 0 ? "tokens unknown" : known}`;
  }

  private turnBody(): SpanBody {
    const { turn } = this;
    const { startedAt, endedAt, source } = turn;
    const hasEnd = turn.id !== null && turn.status !== "unfinished";
    const timing = startedAt === null ? "unknown" : hasEnd ? "recorded" : "inferred";
    const error = turn.status === "failed" ? (turn.error ?? "failed") : null;
    const body = this.body(
      this.turnName(),
      { startedAt, endedAt, timing, source },
      turnValues(this.facts, turn),
      error,
    );
    const realtime = turn.realtimeChanges.map(({ active, at, timing }) => ({
      name: active ? "RealtimeStarted" : "RealtimeEnded",
      timeMs: this.time(at),
      attributes: { "rollout.timing": timing },
    }));
    body.events = [...realtime, ...this.noticeEvents(this.noticesOf(null), body)];
    return body;
  }

  private requestBody(request: Request, compaction: Compaction | undefined): SpanBody {
    const notices = this.noticesOf(request);
    const place = {
      index: ++this.requests,
      compacted: this.compacted,
      compaction,
      compactionPlace: compaction ? compactionPlace(this.turn, request) : null,
      noticeWaitMs: waitForTextMs(notices),
    };
    const mayYetInstall = !this.turn.settled && this.turn.requests.at(-1) === request;
    const error = compaction && !compaction.install && !mayYetInstall ? "compaction_not_installed" : null;
    const body = this.phaseBody(request.phase, request, requestValues(this.facts, request, place), error);
    body.kind = "client";
    body.events = this.noticeEvents(notices, body);
    return body;
  }

  /** The span is the time that the tool ran. What it waited before that is in its attributes. */
  private toolBody(call: ToolCall): SpanBody {
    const values = toolValues(this.facts, call);
    return this.body(`execute_tool ${call.name}`, { ...callInterval(call), source: call.source }, [values], call.error);
  }

  private noticesOf(request: Request | null): Notice[] {
    return this.turn.notices.filter((notice) => notice.request === request);
  }

  /** A notice is no error and changes no count, so it is an event and nothing more. */
  private noticeEvents(notices: readonly Notice[], { startMs }: SpanBody): SpanEvent[] {
    return notices.map((notice) => ({
      name: "SafetyBuffering",
      timeMs: notice.at === null ? startMs : this.time(notice.at),
      attributes: attributes(noticeValues(notice)),
    }));
  }
}
