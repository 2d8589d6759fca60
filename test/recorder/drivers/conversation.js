// Drives the first `codex app-server`, which had conversations instead of threads and gave turns no id.
import { findRollouts } from "../rollout-files.js";
import { CODEX_HOME, PROJECT } from "../sandbox.js";
import { CLIENT_INFO } from "./app-server.js";
import { CodexProcess } from "./process.js";
import { awaitTaskEnd } from "./proto.js";

const items = (text) => [{ type: "text", data: { text } }];
const pathOf = (id) => `${CODEX_HOME}/${findRollouts(id).at(-1)}`;

export class ConversationDriver {
  async launch(codex, transcript) {
    this.process = new CodexProcess(codex, ["app-server"], transcript);
    await this.process.call("initialize", { clientInfo: CLIENT_INFO });
    this.process.send({ method: "initialized" });
  }

  start() {
    return this.#listen("newConversation", { cwd: PROJECT });
  }

  resume(id) {
    return this.#listen("resumeConversation", { path: pathOf(id) });
  }

  async turn(conversationId, text, { model }) {
    const ended = awaitTaskEnd(this.process, (message) => message.params?.msg);
    const settings = {
      cwd: PROJECT,
      approvalPolicy: "never",
      sandboxPolicy: { mode: "danger-full-access", type: "danger-full-access" },
      summary: "auto",
    };
    this.model = model ?? this.model;
    await this.process.call("sendUserTurn", { conversationId, items: items(text), model: this.model, ...settings });
    return ended;
  }

  steer(conversationId, text) {
    return this.process.call("sendUserMessage", { conversationId, items: items(text) });
  }

  interrupt(conversationId) {
    return this.process.call("interruptConversation", { conversationId });
  }

  archive(conversationId) {
    return this.process.call("archiveConversation", { conversationId, rolloutPath: pathOf(conversationId) });
  }

  async #listen(method, params) {
    const { conversationId, model } = await this.process.call(method, params);
    this.model = model;
    await this.process.call("addConversationListener", { conversationId });
    return conversationId;
  }
}
