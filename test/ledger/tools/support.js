import { json } from "../../support/cli.js";
import { fileWith } from "../../support/files.js";
import { Rollout, START } from "../../support/rollout.js";

export const ESCALATED = { sandbox_permissions: "require_escalated" };

export const ran = (seconds, status = "Process exited with code 0") =>
  `Chunk ID: a\nWall time: ${seconds} seconds\n${status}\nOutput:\nok`;

/** One turn that begins at second 0, in which each line says its own second. */
export class ToolTurn extends Rollout {
  step = 0;

  constructor(context = { approval_policy: "on-request" }) {
    super();
    this.at(0).turn("Go on.", context);
  }

  at(seconds) {
    this.time = START + seconds * 1000;
    return this;
  }

  calls(id, args = {}, name = "exec_command", fields = {}) {
    const command = name === "exec_command" ? { cmd: "make" } : {};
    return this.item("function_call", {
      name,
      arguments: JSON.stringify({ ...command, ...args }),
      call_id: id,
      ...fields,
    });
  }

  runs = (id, input) => this.item("custom_tool_call", { name: "exec", call_id: id, input });

  prints(id, preamble, text) {
    const output = [`${preamble}\nOutput:\n`, text].map((part) => ({ type: "input_text", text: part }));
    return this.item("custom_tool_call_output", { call_id: id, output });
  }

  /** Pays for the calls, and ends the turn with an answer a second later. */
  finish() {
    return fileWith(this.count([100, 10], [100, 10]).wait(1).answer().count([300, 30], [200, 20]).end());
  }
}

export const turnIn = async (file, ...args) => (await json(file, "--turn", "1", ...args)).threads[0].turns[0];

const second = (time) => time && (Date.parse(time) - START) / 1000;

/** The turn's calls, each with the seconds at which it began and ended to run. */
export async function callsIn(file, ...args) {
  const calls = (await turnIn(file, ...args)).requests.flatMap(({ toolCalls }) => toolCalls);
  return calls.map((call) => ({ ...call, ran: [second(call.startedAt), second(call.endedAt)] }));
}
