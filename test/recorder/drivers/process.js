// A Codex process that speaks one JSON value per line.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { PROJECT } from "../sandbox.js";

/** Calls and answers. A subclass brings `send` and `exited`, and hands every message to `receive`. */
export class Channel {
  #waiters = new Set();
  #nextId = 1;

  constructor(transcript = []) {
    this.transcript = transcript;
  }

  receive(line) {
    this.transcript.push(line);
    if (process.env.RECORDER_DEBUG) console.error(line.slice(0, 400));
    if (line.startsWith("{")) for (const waiter of this.#waiters) waiter(JSON.parse(line));
  }

  /** Resolves to the next message that passes the test, or to null if the process ends first. */
  next(test) {
    return new Promise((resolve) => {
      const waiter = (message) => test(message) && this.#waiters.delete(waiter) && resolve(message);
      this.#waiters.add(waiter);
      this.exited.then(() => resolve(null));
    });
  }

  async call(method, params) {
    const id = this.#nextId++;
    this.send({ jsonrpc: "2.0", id, method, params });
    const answer = await this.next((message) => message.id === id && !message.method);
    if (!answer || answer.error) throw new Error(`${method}: ${answer?.error.message ?? "Codex exited"}`);
    return answer.result;
  }
}

export class CodexProcess extends Channel {
  constructor({ binary, env }, args, transcript) {
    super(transcript);
    const stderr = process.env.RECORDER_DEBUG ? "inherit" : "ignore";
    this.child = spawn(binary, args, { cwd: PROJECT, env, stdio: ["pipe", "pipe", stderr] });
    this.exited = once(this.child, "close");
    createInterface({ input: this.child.stdout }).on("line", (line) => this.receive(line));
  }

  send(message) {
    this.child.stdin.write(`${JSON.stringify(message)}\n`);
  }

  async stop() {
    await sleep(300);
    this.child.stdin.end();
    await Promise.race([this.exited, sleep(3000)]);
    await this.kill();
  }

  async kill() {
    this.child.kill("SIGKILL");
    await this.exited;
  }
}
