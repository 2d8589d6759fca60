// Events that tell how a tool's call ended, and which subagent it reached.
import type { EventBody } from "../../../model/events.ts";
import { asArray, asObject } from "../../json.ts";
import { type DecoderSet, forTools, forTurns } from "../decoder.ts";
import { abridged } from "../fast/shortcuts.ts";
import { exitError } from "./calls.ts";

/** Ids and statuses are short. A command's output, which stands in its record up to three times, is not needed. */
const withoutOutput = abridged({ textBytes: 256 });

function toolEnded(callId: unknown, error: string | null): EventBody | null {
  return typeof callId === "string" ? { kind: "tool-ended", callId, error } : null;
}

function contact(callId: unknown, address: unknown, spawned: boolean): EventBody | null {
  if (typeof callId !== "string" || typeof address !== "string") return null;
  return { kind: "agent-contact", callId, agent: { address, spawned } };
}

const agentActivity = forTurns(({ event_id, id, agent_thread_id, kind }) =>
  kind === "started" || kind === "interacted" ? contact(event_id ?? id, agent_thread_id, kind === "started") : null,
);

const toolItem = forTools(
  ({ id, exit_code, status }) =>
    toolEnded(id, exitError(exit_code) ?? (status === "failed" || status === "declined" ? status : null)),
  withoutOutput,
);

export const TOOL_DECODERS: DecoderSet = {
  events: {
    collab_agent_spawn_end: forTurns((event) => contact(event.call_id, event.new_thread_id, true)),
    collab_agent_interaction_end: forTurns((event) => contact(event.call_id, event.receiver_thread_id, false)),
    sub_agent_activity: agentActivity,
    exec_command_end: forTools((event) => toolEnded(event.call_id, exitError(event.exit_code)), withoutOutput),
    patch_apply_end: forTools(
      (event) => toolEnded(event.call_id, event.success === false ? "failed" : null),
      withoutOutput,
    ),
    mcp_tool_call_end: forTools((event) => {
      const { Ok, Err } = asObject(event.result);
      return toolEnded(event.call_id, Err !== undefined || asObject(Ok).isError === true ? "failed" : null);
    }, withoutOutput),
  },
  completedItems: {
    SubAgentActivity: agentActivity,
    CollabAgentToolCall: forTurns(({ id, tool, receiver_thread_ids }) =>
      tool === "spawn_agent" || tool === "send_input"
        ? contact(id, asArray(receiver_thread_ids)[0], tool === "spawn_agent")
        : null,
    ),
    CommandExecution: toolItem,
    FileChange: toolItem,
    McpToolCall: toolItem,
  },
};
