import path from "node:path";
import { describe, expect, test } from "vitest";
import { json } from "../../support/cli.js";
import { fileWith, RECORDINGS, readText, rolloutsIn, textOf } from "../../support/files.js";
import { BOTH_PATHS, damageIn, EXAMPLE_LINES, event, INFO, readEvents, record, usage } from "../support.js";

const warningsIn = (events) => events.filter(({ code }) => code === "unknown-usage");

describe.each(BOTH_PATHS)("%s", (_, read) => {
  test.each([
    ["a new record", record("billing", { spent: usage(5, 1) }), "spent.input_tokens in a record of the type billing"],
    ["a new event", event("used", { calls: [{ totalTokens: 5 }] }), "calls.*.totalTokens"],
    ["a new field of a known event", event("task_complete", { usage: usage(5, 1) }), "event_msg/task_complete"],
    [
      "a new field of an item",
      record("response_item", { type: "reasoning", usage: usage(5, 1) }),
      "usage.input_tokens",
    ],
    ["a new usage beside the known", event("token_count", { info: INFO, tools_usage: usage(5, 1) }), "tools_usage"],
    [
      "a new kind of token",
      event("token_count", { info: { ...INFO, last_token_usage: { ...usage(10, 1), audio_tokens: 3 } } }),
      "info.last_token_usage.audio_tokens",
    ],
    ["a key that is no name of Codex's", record("a", { "my secret": usage(5, 1) }), /^…\.input_tokens/],
  ])("warns once of %s", async (_, line, message) => {
    expect(warningsIn(await read([line, line]))).toMatchObject([
      { line: 1, message: expect.stringMatching(message.source ?? message.replace("*", "\\*")) },
    ]);
  });

  test.each([
    ["an unknown record without usage", record("tomorrow", { count: 5 })],
    ["a setting", record("turn_context", { max_output_tokens: 5000 })],
    ["usage of nothing", record("tomorrow", usage(0, 0))],
    ["a text", record("tomorrow", { text: JSON.stringify(usage(5, 1)) })],
    ["what an MCP tool returned", event("mcp_tool_call_end", { result: { Ok: { structuredContent: usage(5, 1) } } })],
    ["a guardian's usage, repeated in its parent", event("raw_response_completed", { token_usage: usage(5, 1) })],
  ])("does not warn of %s", async (_, line) => {
    expect(warningsIn(await read([line]))).toEqual([]);
  });
});

test("no recording holds unknown usage", async () => {
  for (const file of RECORDINGS.flatMap(({ folder }) => rolloutsIn(folder)))
    expect(warningsIn(await readEvents(readText(file))), file).toEqual([]);
});

test("the report and sessions both give the warning", async () => {
  const file = fileWith(textOf(EXAMPLE_LINES.toSpliced(20, 0, record("billing", usage(5, 1)))));
  for (const command of [[file], ["sessions", path.dirname(file)]])
    expect(damageIn(await json(...command))).toEqual([["unknown-usage", 21]]);
});
