import { expect, test } from "vitest";
import { json } from "../support/cli.js";
import { recording } from "../support/files.js";

test("a hosted search stands inside the request that ran it, and every other tool under its turn", async () => {
  const { spans } = await json("trace", recording("0.177.3-mcp-and-search"));
  const parentOf = ({ parentSpanId }) => spans.find(({ spanId }) => spanId === parentSpanId);
  const tools = spans.filter(({ name }) => name.startsWith("execute_tool"));
  const [search] = tools.filter(({ name }) => name === "execute_tool web_search");
  const request = parentOf(search);
  expect(request.name).toBe("sample");
  expect(request.startMs <= search.startMs && search.endMs <= request.endMs).toBe(true);
  expect(new Set(tools.filter((tool) => tool !== search).map((tool) => parentOf(tool).name))).toEqual(
    new Set(["invoke_agent codex"]),
  );
});
