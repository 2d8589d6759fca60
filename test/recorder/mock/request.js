// Reads what the mock needs from a Responses API request, whichever Codex version sent it.

function flattenTools(tools, namespace) {
  return tools.flatMap((tool) => (tool.tools ? flattenTools(tool.tools, tool.name) : [{ ...tool, namespace }]));
}

function compactionForm(url, body, metadata, tools) {
  if (url.endsWith("/compact")) return "endpoint";
  if (body.input.some((item) => item.type === "compaction_trigger")) return "trigger";
  const local = metadata.request_kind ? metadata.request_kind === "compaction" : tools.length === 0;
  return local ? "prompt" : null;
}

export function readRequest({ url, headers }, text) {
  const body = JSON.parse(text);
  const metadata = JSON.parse(headers["x-codex-turn-metadata"] ?? "{}");
  const tools = flattenTools([body, ...body.input].flatMap((holder) => holder.tools ?? []));
  return {
    headers,
    body,
    text,
    tools,
    model: body.model,
    threadId: headers["thread-id"] ?? headers.thread_id ?? headers.session_id ?? headers.conversation_id,
    turnId: metadata.turn_id || null,
    compaction: compactionForm(url, body, metadata, tools),
  };
}
