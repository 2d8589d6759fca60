// The vocabulary of scripts. A reply is { items, ...options }; an item is a function from the request's
// context to a Responses API output item, so that one script fits the tools of every Codex version.
//
// Options: cacheMiss, sameUsage, reachTotal (reason until the total passes this), omitUsage, safetyBuffering,
// optional (no warning if never requested), during (called in mid-stream), after (called once the stream has
// ended), and end: how the stream ends, one of 'completed' (default), 'drop', 'hang', 'incomplete'.

const message =
  (text) =>
  ({ random }) => ({
    type: "message",
    id: random.id("msg"),
    role: "assistant",
    content: [{ type: "output_text", text }],
  });

const reasoning =
  (text) =>
  ({ random }) => ({
    type: "reasoning",
    id: random.id("rs"),
    summary: [{ type: "summary_text", text }],
    encrypted_content: random.blob(),
  });

const webSearch =
  (query) =>
  ({ random }) => ({
    type: "web_search_call",
    id: random.id("ws"),
    status: "completed",
    action: { type: "search", query },
  });

const findTool = ({ request }, name) => request.tools.find((tool) => tool.name === name);

/** Calls the first of the named tools that is on offer, directly or else from inside the `exec` script tool. */
function toolCall(context, argumentsByTool) {
  const names = Object.keys(argumentsByTool);
  const tool = names.map((name) => findTool(context, name)).find(Boolean);
  if (!tool) {
    const nested = names.map((name) => findTool(context, "exec")?.description.match(`\\b(\\w+__)?${name}(?=\\()`)?.[0]);
    const index = nested.findIndex(Boolean);
    if (index < 0) throw new Error(`none of these tools is on offer: ${names}`);
    const call = `await tools.${nested[index]}(${JSON.stringify(argumentsByTool[names[index]])})`;
    return toolCall(context, { exec: `const result = ${call};\ntext(result.output ?? result);` });
  }
  const { name, namespace, type } = tool;
  const common = {
    call_id: context.random.id("call"),
    name,
    ...(namespace && namespace !== "functions" && { namespace }),
  };
  return type === "custom"
    ? {
        type: "custom_tool_call",
        id: context.random.id("ctc"),
        status: "completed",
        ...common,
        input: argumentsByTool[name],
      }
    : {
        type: "function_call",
        id: context.random.id("fc"),
        ...common,
        arguments: JSON.stringify(argumentsByTool[name]),
      };
}

export const sh = (command) => (context) =>
  toolCall(context, {
    exec_command: { cmd: command },
    shell_command: { command },
    shell: { command: ["bash", "-c", command] },
  });

/** Any other tool, by name. */
export const callTool = (name, input) => (context) => toolCall(context, { [name]: input });

/** A command that needs approval, which Codex asks of a reviewing model that follows `replies`. */
export const reviewedSh = (command, replies) => (context) => {
  context.ledger.expectChild(context.turn, "guardian", command, [replies]);
  return toolCall(context, {
    exec_command: { cmd: command, sandbox_permissions: "require_escalated", justification: "Run the tests." },
  });
};

export const patch =
  (...lines) =>
  (context) => {
    const text = ["*** Begin Patch", ...lines, "*** End Patch"].join("\n");
    return toolCall(context, { apply_patch: text, shell: { command: ["apply_patch", text] } });
  };

/** Loads tools that Codex does not offer until they are searched for. */
export const searchTools =
  (query) =>
  ({ random }) => ({
    type: "tool_search_call",
    id: random.id("tsc"),
    call_id: random.id("call"),
    execution: "client",
    arguments: { query, limit: 5 },
  });

/** A subagent with one list of replies per turn. Returns the items with which its parent steers it. */
export function subagent(name, task, turns, { forkContext = false } = {}) {
  let id;
  const isV2 = (context) => Boolean(findTool(context, "spawn_agent")?.parameters.properties.task_name);
  return {
    spawn: (context) => {
      id = context.ledger.expectChild(context.turn, "subagent", task, turns, { forkedContext: forkContext });
      const options = isV2(context)
        ? { task_name: name, fork_turns: forkContext ? "all" : "none" }
        : forkContext && { fork_context: true };
      return toolCall(context, { spawn_agent: { message: task, ...options } });
    },
    wait: async (context) => {
      const ids = [await id];
      return toolCall(context, {
        wait_agent: { ...(!isV2(context) && { targets: ids }), timeout_ms: 30_000 },
        wait: { ids },
      });
    },
    followUp: (text) => async (context) => {
      const key = findTool(context, "send_input")?.parameters.properties.id ? "id" : "target";
      return toolCall(context, {
        followup_task: { target: name, message: text },
        send_input: { [key]: await id, message: text },
      });
    },
  };
}

/** A final answer, after some reasoning if `thought` is given, and after the server's own `searches`. */
export const say = (text, { thought, searches = [], ...options } = {}) => ({
  items: [...(thought ? [reasoning(thought)] : []), ...searches.map(webSearch), message(text)],
  ...options,
});

/** Reasoning followed by one tool call, or by several in parallel. */
export const act = (thought, calls, options = {}) => ({ items: [reasoning(thought), ...[calls].flat()], ...options });

/** The answer to a compaction request, in the form that the request calls for. */
export function summary(options = {}) {
  const item = (context) => {
    const { random, request, ledger, turn } = context;
    const local = request.compaction === "prompt";
    const text = local
      ? `The cart total mishandles discounts; the tests are in test.sh (${random.id("note")}).`
      : random.blob();
    if (!options.end) ledger.issueSummary(turn.threadId, text);
    return local ? message(text)(context) : { type: "compaction", id: random.id("cmp"), encrypted_content: text };
  };
  return { items: [item], ...options };
}

export const httpError = (status, code) => ({ status, error: { code, message: `Scripted error: ${code}.` } });

export const streamError = (code) => ({ error: { code, message: `Scripted error: ${code}.` } });
