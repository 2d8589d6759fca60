// Drives `codex app-server` through its thread and turn methods.
import { PROJECT } from "../sandbox.js";
import { CodexProcess } from "./process.js";

export const CLIENT_INFO = { name: "rollout_recorder", title: "Rollout recorder", version: "1.0.0" };
const input = (text) => [{ type: "text", text }];

export class AppServerDriver {
  #activeTurn = new Map();
  #historyMode = new Map();

  async launch(codex, transcript) {
    this.process = new CodexProcess(codex, ["app-server"], transcript);
    await this.process.call("initialize", { clientInfo: CLIENT_INFO, capabilities: { experimentalApi: true } });
    this.process.send({ method: "initialized" });
  }

  start({ historyMode }) {
    return this.#open("thread/start", { cwd: PROJECT, historyMode });
  }

  resume(threadId, overrides) {
    return this.#open("thread/resume", { threadId, ...overrides, excludeTurns: true });
  }

  fork(threadId, options) {
    return this.#open("thread/fork", { threadId, ...options, excludeTurns: true });
  }

  turn(threadId, text, { model, image }) {
    const images = image ? [{ type: "localImage", path: image }] : [];
    return this.#runTurn("turn/start", { threadId, input: [...input(text), ...images], model });
  }

  compact(threadId) {
    return this.#runTurn("thread/compact/start", { threadId });
  }

  review(threadId, instructions) {
    return this.#runTurn("review/start", { threadId, target: { type: "custom", instructions } });
  }

  async steer(threadId, text) {
    await this.process.call("turn/steer", {
      threadId,
      input: input(text),
      expectedTurnId: await this.#activeTurn.get(threadId),
    });
  }

  async interrupt(threadId) {
    await this.process.call("turn/interrupt", { threadId, turnId: await this.#activeTurn.get(threadId) });
  }

  rollBack(threadId, turns) {
    return this.#historyMode.get(threadId) === "paginated"
      ? this.process.call("thread/revert", { threadId, beforeTurnId: turns[0].turnId })
      : this.process.call("thread/rollback", { threadId, numTurns: turns.length });
  }

  archive(threadId) {
    return this.process.call("thread/archive", { threadId });
  }

  async #open(method, params) {
    const { thread } = await this.process.call(method, params);
    this.#historyMode.set(thread.id, thread.historyMode);
    return thread.id;
  }

  async #runTurn(method, params) {
    const notification = (name) =>
      this.process.next(
        (message) => message.method === name && (message.params.threadId ?? params.threadId) === params.threadId,
      );
    this.#activeTurn.set(
      params.threadId,
      notification("turn/started").then((message) => message?.params.turn.id),
    );
    const completed = notification("turn/completed");
    const result = await this.process.call(method, params);
    const turn = (await completed)?.params.turn;
    const turnId = result.turn?.id ?? turn?.id;
    // Early versions merely count the turns of one process, and write that number nowhere.
    return { turnId: /^\d+$/.test(turnId) ? null : turnId, status: turn?.status ?? "killed" };
  }
}
