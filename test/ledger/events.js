// Short lists of events for the ledger, with no file and no reader. Usage is given as [input, output, cached, reasoning,
// total], and nothing is added up here but a total that is left out.

import { Ledger, unknownHeader } from "../../src/ledger/ledger.ts";
import { ALL_NEEDS } from "../../src/model/needs.ts";
import { idAt, START } from "../support/rollout.js";

/** A number in place of the list is one that Codex made up: a total without parts. */
export function usage(tokens) {
  const [input, output, cachedInput = 0, reasoningOutput = 0, total = input + output] = Array.isArray(tokens)
    ? tokens
    : [0, 0, 0, 0, tokens];
  return { input, cachedInput, cacheWriteInput: 0, output, reasoningOutput, total };
}

const item = (role) => ({ kind: "item", role, detail: null });
export const [reasoning, answer, call, result, input] = ["reasoning", "answer", "call", "result", "input"].map(item);
export function callWithId(id) {
  const unknown = {
    namespace: null,
    server: null,
    file: null,
    polls: null,
    longestMs: null,
    target: null,
    serviceTier: null,
    arguments: null,
  };
  const detail = { ...unknown, id, name: "tool", commands: [], kind: "other", approval: "never" };
  return { ...call, detail: { sizes: [], call: detail } };
}

export const progress = { kind: "progress" };
export const reviewEnded = { kind: "review-ended" };
export const migration = { kind: "migrated-turn", ordinal: null };

export const start = (turnId = null, fields) => ({
  kind: "turn-started",
  turnId,
  ordinal: null,
  startedAt: null,
  planMode: false,
  trigger: null,
  imported: false,
  ...fields,
});
export const end = (turnId = null, status = "completed", fields) => ({
  kind: "turn-ended",
  turnId,
  status,
  error: null,
  answered: false,
  awakeMs: null,
  ...fields,
});
export const abort = (turnId = null) => end(turnId, "interrupted");
export const context = (model = "m", fields) => ({
  kind: "turn-context",
  model,
  effort: null,
  realtime: false,
  ...fields,
});
export const prompt = (text = "Go on.") => ({ kind: "prompt", text, trigger: null });
export const count = (total, last = total, limits = null) => ({
  kind: "count",
  total: usage(total),
  last: usage(last),
  window: 100_000,
  limits,
});
export const record = (responseId, tokens, fields) => ({
  kind: "usage-record",
  usage: usage(tokens),
  threadId: null,
  turnId: null,
  responseId,
  model: null,
  ...fields,
});
export const compacted = (fields) => ({ kind: "compacted", local: false, responseId: null, items: [], ...fields });
export const compactionEnded = (startedAt = null) => ({ kind: "compaction-ended", startedAt });
export const reviewStarted = (turnId = null) => ({ kind: "review-started", turnId });

/** The three events that open a turn. */
export const open = (turnId = null, fields) => [start(turnId, fields), context(), prompt()];

/** A whole turn of one request. */
export const chat = (total, last, turnId = null, fields) => [
  ...open(turnId, fields),
  answer,
  count(total, last),
  end(turnId),
];

/** The same in a version that writes no `task_started`. */
export const oldChat = (total, last, text) => [prompt(text), context(), answer, count(total, last)];

export const seconds = (time) => (time === null ? null : (time - START) / 1000);
export const timesOf = ({ startedAt, endedAt }) => [seconds(startedAt), seconds(endedAt)];

/** The moment of the event on that line, that many seconds after the start. */
export const moment = (line, at = line) => ({
  source: { file: "a", line },
  at: START + at * 1000,
  position: line,
  rollout: 0,
});

export const header = (fields, at = 0) => ({
  ...unknownHeader(idAt(at, "a")),
  createdAt: START + at * 1000,
  codexVersion: "0.150.0",
  ...fields,
});

/** Reads one file. Its header is line 1. Each event comes a second after the last, or as many seconds as a number before it says. */
export function feed(ledger, events, head = header(), file = {}) {
  const sink = ledger.open({ path: "a", threadId: head.id, rolloutId: head.id, ...file });
  let [line, at, step] = [1, head.createdAt, 1];
  sink.accept({ kind: "header", header: head }, line, at);
  for (const event of events.flat(Infinity)) {
    if (typeof event === "number") {
      step = event;
      continue;
    }
    at += step * 1000;
    step = 1;
    sink.accept(event, ++line, at);
  }
  sink.end();
  return ledger.threads.get(head.id);
}

export const newLedger = () => new Ledger({ needs: ALL_NEEDS });
export const ledgerOf = (events, head) => feed(newLedger(), events, head);
export const threadOf = (events, head) => ledgerOf(events, head).thread();

/** The events with no time between them, as in a fork's copy of its parent. */
export const burst = (events) => events.flat(Infinity).flatMap((event) => [0, event]);

/** For each turn, each request's total or the reason why it has none. A compaction's stands in brackets. */
export const tokensByTurn = ({ turns }) =>
  turns.map(({ requests }) =>
    requests.map(({ usage, missing, phase }) =>
      phase === "compact" ? [usage?.total ?? missing] : (usage?.total ?? missing),
    ),
  );

export const codesOf = ({ findings }) => findings.map(({ code }) => code);
export const messageOf = ({ findings }, code) => findings.find((finding) => finding.code === code)?.message;
