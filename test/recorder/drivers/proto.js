// Drives `codex proto`, the predecessor of the app server: one session per process.
import { setTimeout as sleep } from "node:timers/promises";
import { findRollouts } from "../rollout-files.js";
import { CODEX_HOME } from "../sandbox.js";
import { CodexProcess } from "./process.js";

const STATUS_BY_EVENT = { task_complete: "completed", turn_aborted: "interrupted", error: "failed" };

export async function awaitTaskEnd(codexProcess, eventOf) {
  const taskComplete = codexProcess.next((message) => eventOf(message)?.type === "task_complete");
  const first = await codexProcess.next((message) => STATUS_BY_EVENT[eventOf(message)?.type]);
  const status = first ? STATUS_BY_EVENT[eventOf(first).type] : "killed";
  // After an error the task may go on for a while, and may or may not end with task_complete.
  if (status === "failed") await Promise.race([taskComplete, sleep(4000)]);
  await sleep(100);
  return { status };
}

export class ProtoDriver {
  #nextId = 1;

  launch(codex) {
    this.codex = codex;
  }

  start() {
    return this.#open([]);
  }

  resume(id) {
    return this.#open(["-c", `experimental_resume="${CODEX_HOME}/${findRollouts(id).at(-1)}"`]);
  }

  turn(_id, text, { model }) {
    if (model) this.#submit({ type: "override_turn_context", model });
    return this.#runTask({ type: "user_input", items: [{ type: "text", text }] });
  }

  compact() {
    return this.#runTask({ type: "compact" });
  }

  steer(_id, text) {
    this.#submit({ type: "user_input", items: [{ type: "text", text }] });
  }

  interrupt() {
    this.#submit({ type: "interrupt" });
  }

  async #open(args) {
    this.process = new CodexProcess(this.codex, ["proto", ...args]);
    return (await this.process.next((message) => message.msg.type === "session_configured")).msg.session_id;
  }

  #runTask(op) {
    this.#submit(op);
    return awaitTaskEnd(this.process, (message) => message.msg);
  }

  #submit(op) {
    this.process.send({ id: String(this.#nextId++), op });
  }
}
