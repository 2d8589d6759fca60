// The records beside a call's two items: how it ended, which subagent it reached, and who approves calls.
import type { EventBody } from "../../../model/events.ts";
import type { Approver, CallReference, Failure } from "../../../model/tool-events.ts";
import { asArray, asNumber, asObject, asString, asTime, type JsonObject } from "../../json.ts";
import { always, applied, type DecoderSet, forCalls } from "../decoder.ts";
import { standsAt } from "../fast/scanned.ts";
import { abridged, repeated } from "../fast/shortcuts.ts";
import { SPAWN_TOOL } from "./call.ts";
import { DECLINED, exitFailure, FAILED } from "./failures.ts";
import { isScriptsCall } from "./script.ts";

/** Ids and statuses are short. A command's output, which stands in its record up to three times, is not needed. */
const withoutOutput = abridged({ textBytes: 256 });

/** A longer id may have been cut, and is left out so that the fast path and the full parse agree. */
const LONGEST_ID_BYTES = 200;

function idOf({ call_id, id }: JsonObject): string | null {
  const callId = asString(call_id ?? id);
  return callId !== null && Buffer.byteLength(callId) <= LONGEST_ID_BYTES ? callId : null;
}

const reference = (callId: string): CallReference => ({ callId, inScript: isScriptsCall(callId) });

function durationOf({ duration }: JsonObject): number | null {
  const { secs, nanos } = asObject(duration);
  return typeof secs === "number" ? Math.round(secs * 1000 + (asNumber(nanos) ?? 0) / 1e6) : null;
}

function failureOf({ exit_code, status, success, result }: JsonObject): Failure | null {
  if (status === "declined") return DECLINED;
  const { Ok, Err } = asObject(result);
  const failed = status === "failed" || success === false || Err !== undefined || asObject(Ok).isError === true;
  return exitFailure(exit_code) ?? (failed ? FAILED : null);
}

const toolEnded = forCalls((record, _, outer) => {
  const callId = idOf(record);
  if (callId === null) return null;
  return {
    kind: "tool-ended",
    call: reference(callId),
    failure: failureOf(record),
    exitCode: record.status === "declined" ? null : asNumber(record.exit_code),
    startedAt: asTime(outer.started_at_ms),
    durationMs: durationOf(record),
  };
}, withoutOutput);

const ENDS_COMPLETED = Buffer.from('"status":"completed"}}');

/**
 * `exec_command_end` is among the longest records, and says `completed` only for exit code 0. Where calls are
 * read only to name the items, such a record has nothing to say.
 */
const commandEnded = forCalls(
  (record, options, outer) =>
    !options.needs.includes("calls") && record.status === "completed" ? null : toolEnded.decode(record, options, outer),
  (options, decode) => {
    const rule = withoutOutput(options, decode);
    if (options.needs.includes("calls")) return rule;
    return (line) => (standsAt(line, line.end - ENDS_COMPLETED.length, ENDS_COMPLETED) ? null : applied(rule, line));
  },
);

const hostedToolEnded = forCalls((record, _, outer) => {
  const callId = idOf(record);
  if (callId === null || isScriptsCall(callId)) return null;
  return { kind: "hosted-tool-ended", callId, startedAt: asTime(outer.started_at_ms) };
}, withoutOutput);

function contact(callId: unknown, address: unknown, spawned: boolean): EventBody | null {
  if (typeof callId !== "string" || typeof address !== "string") return null;
  return { kind: "agent-contact", call: reference(callId), agent: { address, spawned } };
}

const agentActivity = always(({ event_id, id, agent_thread_id, kind }) =>
  kind === "started" || kind === "interacted" ? contact(event_id ?? id, agent_thread_id, kind === "started") : null,
);

function approverOf({ approval_policy: policy, approvals_reviewer: reviewer }: JsonObject): Approver | null {
  if (policy === undefined) return null;
  if (policy === "never") return "nobody";
  return (reviewer ?? "user") === "user" ? "person" : "reviewer";
}

export const TOOL_DECODERS: DecoderSet = {
  records: {
    turn_context: forCalls((context) => ({ kind: "approver", approver: approverOf(context) }), repeated),
  },
  events: {
    exec_command_end: commandEnded,
    patch_apply_end: toolEnded,
    mcp_tool_call_end: toolEnded,
    web_search_end: hostedToolEnded,
    image_generation_end: hostedToolEnded,
    collab_agent_spawn_end: always((event) => contact(event.call_id, event.new_thread_id, true)),
    collab_agent_interaction_end: always((event) => contact(event.call_id, event.receiver_thread_id, false)),
    sub_agent_activity: agentActivity,
  },
  completedItems: {
    CommandExecution: toolEnded,
    FileChange: toolEnded,
    McpToolCall: toolEnded,
    DynamicToolCall: toolEnded,
    WebSearch: hostedToolEnded,
    ImageGeneration: hostedToolEnded,
    SubAgentActivity: agentActivity,
    CollabAgentToolCall: always(({ id, tool, receiver_thread_ids }) =>
      tool === SPAWN_TOOL || tool === "send_input"
        ? contact(id, asArray(receiver_thread_ids)[0], tool === SPAWN_TOOL)
        : null,
    ),
  },
};
