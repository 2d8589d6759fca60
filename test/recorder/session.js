// What a scenario talks to: each method tells Codex to do something and tells the ledger what to expect.
import { execFileSync } from "node:child_process";
import { AppServerDriver } from "./drivers/app-server.js";
import { ConversationDriver } from "./drivers/conversation.js";
import { execTurn } from "./drivers/exec.js";
import { ProtoDriver } from "./drivers/proto.js";
import { Ledger } from "./ledger.js";
import { startMock } from "./mock/server.js";
import { CODEX_HOME, HOME } from "./sandbox.js";
import { configure, writeProject } from "./workspace.js";

export class Unsupported extends Error {}

function versionOf(binary) {
  const [text] = execFileSync(binary, ["--version"], { env: { HOME, CODEX_HOME }, stdio: "pipe" })
    .toString()
    .match(/\d+\.\d+\.\S+/);
  return { text, atLeast: (other) => text.localeCompare(other, "en", { numeric: true }) >= 0 };
}

function driverFor(version) {
  if (version.atLeast("0.63")) return new AppServerDriver();
  return version.atLeast("0.47") ? new ConversationDriver() : new ProtoDriver();
}

export class Session {
  ledger = new Ledger();
  transcript = [];

  static async open({ codex, older, scenario, seed }) {
    const session = new Session();
    const version = versionOf(codex);
    const { since = "0", before = "999", settings = {}, startsOnOlder } = scenario;
    if (!version.atLeast(since) || version.atLeast(before)) throw new Unsupported(`Codex ${version.text}`);
    if (startsOnOlder && !older) throw new Unsupported("this scenario needs --older");
    writeProject();
    session.seed = `${version.text}/${seed}`;
    session.version = version;
    session.olderVersion = startsOnOlder && versionOf(older);
    session.binary = startsOnOlder ? older : codex;
    session.newerBinary = codex;
    session.settings = typeof settings === "function" ? settings(version) : settings;
    session.url = await startMock(session.ledger, {
      seed: session.seed,
      cacheWrites: version.atLeast("0.150") && !startsOnOlder,
    });
    return session;
  }

  async start(options = {}) {
    const id = await this.#drive("start", { historyMode: this.settings.historyMode, ...options });
    this.ledger.addThread(id, "root");
    return id;
  }

  /** Resumes in a new process. A version that answers with a new id has started a new thread. */
  async resume(threadId, overrides) {
    if (this.version.atLeast("0.34") && !this.version.atLeast("0.47")) this.unsupported("no resume in `codex proto`");
    await this.stop();
    const id = await this.#drive("resume", threadId, overrides);
    if (id !== threadId) this.ledger.addThread(id, "resume", threadId);
    return id;
  }

  /** Resumes in a further process while this one lives on. Returns that process's session, which the script must stop. */
  async secondWriter(threadId) {
    const other = Object.assign(new Session(), this, { driver: undefined });
    await other.resume(threadId).catch((error) => {
      if (error.message.includes("already has an active writer")) this.unsupported("a second writer is refused");
      throw error;
    });
    return other;
  }

  async fork(threadId, { afterTurn, ephemeral } = {}) {
    const id = await this.#drive("fork", threadId, { lastTurnId: afterTurn?.turnId, ephemeral });
    this.ledger.addThread(id, "fork", threadId, {
      parentTurnIndex: (afterTurn ?? this.#liveTurns(threadId).at(-1))?.turnIndex ?? null,
    });
    return id;
  }

  turn(threadId, text, replies, { compaction, model, image } = {}) {
    return this.#finish(
      this.ledger.beginTurn(threadId, "user", replies, compaction),
      this.#drive("turn", threadId, text, { model, image }),
    );
  }

  compact(threadId, compaction) {
    if (this.version.atLeast("0.47") && !this.version.atLeast("0.98")) this.unsupported("no manual compaction");
    return this.#finish(this.ledger.beginTurn(threadId, "compact", [], compaction), this.#drive("compact", threadId));
  }

  review(threadId, instructions, replies) {
    const turn = this.ledger.beginTurn(threadId, "review", []);
    this.ledger.expectChild(turn, "review", instructions, [replies]);
    return this.#finish(turn, this.#drive("review", threadId, instructions));
  }

  /** One `codex exec` run, which continues the given thread or starts one. Returns the thread's id. */
  async exec(threadId, text, replies) {
    const id = threadId ?? this.ledger.expectChild(null, "root", text, [replies]);
    if (threadId) this.ledger.beginTurn(threadId, "user", replies);
    const result = await execTurn(this.codex(), text, threadId);
    Object.assign(this.ledger.turnsOf(await id).at(-1), { kind: "user" }, result);
    return id;
  }

  async rollBack(threadId, count) {
    const turns = this.#liveTurns(threadId).slice(-count);
    await this.#drive("rollBack", threadId, turns);
    for (const turn of turns) turn.rolledBack = true;
  }

  steer(threadId, text) {
    return this.#drive("steer", threadId, text);
  }

  interrupt(threadId) {
    return this.#drive("interrupt", threadId);
  }

  archive(threadId) {
    return this.#drive("archive", threadId);
  }

  /** Any other app-server method. */
  async call(method, params) {
    return (await this.#running()).process.call(method, params);
  }

  async stop(how = "stop") {
    const { driver } = this;
    this.driver = undefined;
    await driver?.process?.[how]();
  }

  kill() {
    return this.stop("kill");
  }

  /** From the next process on, use the --codex binary instead of the --older one. */
  upgrade() {
    this.binary = this.newerBinary;
  }

  unsupported(reason) {
    throw new Unsupported(`${reason} on Codex ${this.version.text}`);
  }

  codex() {
    const version = versionOf(this.binary);
    return { binary: this.binary, version, env: configure(version, this.url, this.settings) };
  }

  #liveTurns(threadId) {
    return this.ledger.turnsOf(threadId).filter((turn) => !turn.rolledBack);
  }

  async #finish(turn, running) {
    const { turnId, status } = await running;
    return Object.assign(turn, { turnId: turnId ?? turn.turnId, status });
  }

  async #running() {
    if (!this.driver) {
      const codex = this.codex();
      this.driver = driverFor(codex.version);
      await this.driver.launch(codex, this.transcript);
    }
    return this.driver;
  }

  async #drive(action, ...args) {
    const driver = await this.#running();
    if (!driver[action]) this.unsupported(`no ${action}`);
    return driver[action](...args);
  }
}
