// A stdio MCP server with one tool, which knows the price of apples and of nothing else.
import { createInterface } from "node:readline";

const TOOL = {
  name: "price_of",
  description: "Looks up the price of an item, in cents.",
  inputSchema: { type: "object", properties: { item: { type: "string" } }, required: ["item"] },
  annotations: { readOnlyHint: true },
};
const answer = (text, isError) => ({ content: [{ type: "text", text }], isError });

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "shop", version: "1.0.0" },
  }),
  "tools/list": () => ({ tools: [TOOL] }),
  "tools/call": ({ arguments: { item } }) =>
    item === "apple" ? answer("An apple costs 250 cents.", false) : answer(`No such item: ${item}.`, true),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const outcome = methods[method]
    ? { result: methods[method](params) }
    : { error: { code: -32601, message: "Method not found" } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...outcome }));
}
