// The script that each thread follows, and the record of what was asked and billed.
import { say, summary } from "./mock/replies.js";

export class Ledger {
  threads = [];
  turns = [];
  requests = [];
  compactions = [];
  #children = [];
  #summaries = new Map();
  #surprises = [];

  addThread(id, relation, parentId = null, details = {}) {
    this.threads.push({ id, parentId, relation, ...details });
  }

  beginTurn(threadId, kind, replies, compaction = [summary()]) {
    const turnIndex = this.turnsOf(threadId).length + 1;
    const turn = {
      threadId,
      turnIndex,
      turnId: null,
      kind,
      rolledBack: false,
      script: { replies: [...replies], compaction: [...compaction] },
    };
    this.turns.push(turn);
    return turn;
  }

  turnsOf(threadId) {
    return this.turns.filter((turn) => turn.threadId === threadId);
  }

  /** Announces a thread that Codex will start by itself. Resolves to its id at its first request. */
  expectChild(parentTurn, relation, task, turns, details) {
    const purpose = ["guardian", "side-sample"].includes(relation) ? "other" : "sample";
    return new Promise((resolve) =>
      this.#children.push({ parentTurn, relation, purpose, task, turns: [...turns], details, resolve }),
    );
  }

  /** Notes the summary just issued to a thread. It counts as installed once a later request contains it. */
  issueSummary(threadId, text) {
    this.#summaries.set(
      this.compactions.findLast((compaction) => compaction.threadId === threadId),
      text,
    );
  }

  /** Enters a request and picks its reply. */
  open(request) {
    const turn = this.#turnFor(request);
    this.#noteInstalledSummaries(request.text);
    turn.turnId ??= request.turnId;
    const entry = {
      n: this.requests.length + 1,
      threadId: turn.threadId,
      turnIndex: turn.turnIndex,
      turnId: request.turnId,
      purpose: request.compaction
        ? "compact"
        : (this.#children.find(({ id }) => id === turn.threadId)?.purpose ?? "sample"),
      model: request.model,
      responseId: null,
      outcome: "interrupted",
      usage: null,
      usageSent: false,
    };
    this.requests.push(entry);
    if (request.compaction) {
      const replies = turn.script.compaction;
      const reply = replies.length > 1 ? replies.shift() : replies[0];
      this.#enterCompaction(turn, entry, request.compaction);
      return { entry, turn, reply };
    }
    if (turn.script.replies.length === 0) this.#surprises.push(`request ${entry.n} had no scripted reply`);
    return { entry, turn, reply: turn.script.replies.shift() ?? say("Done.") };
  }

  warnings() {
    const unused = this.turns.filter((turn) => turn.script.replies.some((reply) => !reply.optional));
    return [
      ...this.#surprises,
      ...unused.map((turn) => `turn ${turn.turnIndex} left ${turn.script.replies.length} replies unused`),
      ...[...this.#summaries.keys()]
        .filter(({ installed }) => !installed)
        .map(({ requests }) => `the summary from request ${requests.at(-1)} was never used`),
      ...this.#children.filter((child) => !child.id).map((child) => `no ${child.relation} thread appeared`),
    ];
  }

  #noteInstalledSummaries(requestText) {
    for (const [compaction, text] of this.#summaries) {
      if (compaction.installed || !requestText.includes(text)) continue;
      Object.assign(compaction, { installed: true, firstUsedBy: this.requests.length + 1 });
    }
  }

  // Early versions send /responses/compact without a thread id; it then belongs to the turn begun last.
  // Where turns overlap, a script begins the later one only after the earlier one's first request has told its id.
  #turnFor({ threadId = this.turns.at(-1).threadId, turnId, text, compaction }) {
    const child = this.#children.find(({ id }) => id === threadId) ?? this.#adopt(threadId, text);
    const running = this.turnsOf(threadId).filter(({ kind, status }) => kind === "user" && !status);
    const turn = running.find((candidate) => turnId && candidate.turnId === turnId) ?? this.turnsOf(threadId).at(-1);
    const needsNextTurn = !turn || (!compaction && turn.script.replies.length === 0 && child?.turns.length > 0);
    return needsNextTurn ? this.beginTurn(threadId, "delegated", child?.turns.shift() ?? []) : turn;
  }

  #adopt(threadId, text) {
    if (this.threads.some(({ id }) => id === threadId)) return undefined;
    const child = this.#children.findLast(({ id, task }) => !id && text.includes(task));
    if (!child) throw new Error(`request from unknown thread ${threadId}`);
    child.id = threadId;
    const { relation, parentTurn, details } = child;
    this.addThread(threadId, relation, parentTurn?.threadId, { parentTurnIndex: parentTurn?.turnIndex, ...details });
    child.resolve(threadId);
    return child;
  }

  // Attempts that follow a failed attempt belong to the same compaction.
  #enterCompaction(turn, entry, form) {
    let compaction = this.compactions.findLast(({ threadId }) => threadId === turn.threadId);
    if (compaction?.turnIndex !== turn.turnIndex || this.#summaries.has(compaction)) {
      compaction = {
        threadId: turn.threadId,
        turnIndex: turn.turnIndex,
        trigger: turn.kind === "compact" ? "manual" : "auto",
        kind: form === "prompt" ? "local" : "remote",
        installed: false,
        form,
        requests: [],
        firstUsedBy: null,
      };
      this.compactions.push(compaction);
    }
    compaction.requests.push(entry.n);
  }
}
