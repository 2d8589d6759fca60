import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Redactor } from "../../../src/codex/redact/copy.ts";
import { fingerprintOf } from "../../../src/codex/rollout/items/fingerprint.ts";
import { recover } from "../../../src/codex/rollout/recover.ts";
import { EXAMPLE, linesOf, RECORDINGS, rolloutsIn } from "../../support/files.js";

const TIME = "2026-03-02T10:00:00.000Z";
const line = (type, payload) => JSON.stringify({ timestamp: TIME, type, payload });
const redacted = (type, payload) => JSON.parse(new Redactor().line(line(type, payload))).payload;

/** The copies of a call and of its result. */
function exchange(call, output, redactor = new Redactor()) {
  const items = [
    { type: "function_call", call_id: "call_1", ...call },
    { type: "function_call_output", call_id: "call_1", output },
  ];
  return items.map((item) => JSON.parse(redactor.line(line("response_item", item))).payload);
}

const TEXT_MARKER = "Secret";
const NUMBER_MARKER = 86753098675309;

/** Marks every string, also inside JSON that stands in a string, and gives every object a field of tomorrow's Codex. */
function planted(value, mark, markKey) {
  const inner = (one) => planted(one, mark, markKey);
  if (typeof value === "string") {
    const isJson = /^\{.*\}$/s.test(value) && attempt(value);
    return isJson ? JSON.stringify(inner(JSON.parse(value))) : mark(value);
  }
  if (Array.isArray(value)) return value.map(inner);
  if (value === null || typeof value !== "object") return value;
  return Object.fromEntries([
    ...Object.entries(value).map(([key, one]) => [markKey(key), inner(one)]),
    [`new${TEXT_MARKER}`, { model: TEXT_MARKER.toLowerCase(), limit: NUMBER_MARKER, [TEXT_MARKER]: [TEXT_MARKER] }],
  ]);
}

function attempt(json) {
  try {
    return JSON.parse(json);
  } catch {
    return null;
  }
}

const same = (text) => text;
const after = (text) => text + TEXT_MARKER;
const PLANTINGS = [
  [after, same],
  [(text) => TEXT_MARKER + text, same],
  [(text) => text.replace(/$/gm, ` ${TEXT_MARKER}`), same],
  [after, after],
];

test.each(RECORDINGS)("no marker that was planted in $name is left", ({ folder }) => {
  const redactor = new Redactor();
  const records = rolloutsIn(folder).flatMap(linesOf).map(attempt).filter(Boolean);
  expect(records.length).toBeGreaterThan(0);
  const marked = records.map((record, index) => planted(record, ...PLANTINGS[index % PLANTINGS.length]));
  const copy = marked.map((record) => redactor.line(JSON.stringify(record)));
  expect(copy.find((one) => new RegExp(`${TEXT_MARKER}|${NUMBER_MARKER}`, "i").test(one))).toBeUndefined();
});

test("every line keeps its size in bytes, so a fork's offset into its parent still holds", () => {
  const redactor = new Redactor();
  const lines = linesOf(EXAMPLE);
  expect(lines.map((one) => Buffer.byteLength(redactor.line(one)))).toEqual(lines.map((one) => Buffer.byteLength(one)));
});

describe("what stays", () => {
  test("a record of counts stays whole, but for the account's plan", () => {
    const info = { total_token_usage: { input_tokens: 1200, output_tokens: 34 }, model_context_window: 258_400 };
    const primary = { used_percent: 12.5, window_minutes: 300, resets_at: 1_772_445_600 };
    const rate_limits = { limit_id: "codex", primary, credits: { balance: "19.5" }, plan_type: "pro" };
    expect(redacted("event_msg", { type: "token_count", info, rate_limits })).toEqual({
      type: "token_count",
      info,
      rate_limits: {
        limit_id: "codex",
        primary,
        credits: { balance: "19.5" },
        plan_type: "xxx",
      },
    });
  });

  test("Codex's lines before a tool's output stay, and the same words inside the output do not", () => {
    const preamble = "Wall time: 1.25 seconds\nProcess exited with code 2\nOutput:\n";
    const output = `Command: cat pay.txt\n${preamble}Exit code: 4711`;
    const copy = exchange({ name: "exec_command" }, output)[1].output;
    expect(copy).toMatch(/^Command: [xz ]+\n/);
    expect(copy.slice(copy.indexOf("Wall"), -"Exit code: 4711".length)).toBe(preamble);
    expect(copy).not.toContain("4711");
  });

  test("commands of one program begin with one name, and polls that differ in a timeout stay alike", () => {
    const redactor = new Redactor();
    const of = (payload) => JSON.parse(redactor.line(line("response_item", payload))).payload;
    const cmd = (text) =>
      JSON.parse(
        of({ type: "function_call", name: "exec_command", arguments: JSON.stringify({ cmd: text }) }).arguments,
      ).cmd;
    const programs = ["cargo test", "cd payroll && cargo build", "shred plans.txt"].map(
      (text) => cmd(text).split(" ")[0],
    );
    expect(programs).toEqual(["xxxxx", "xxxxx", "zxxxx"]);
    const poll = (ms) =>
      of({
        type: "custom_tool_call",
        name: "exec",
        call_id: "c",
        input: `await tools.write_stdin({ session_id: 4711, yield_time_ms: ${ms} })`,
      }).input;
    expect(fingerprintOf(poll(5))).toBe(fingerprintOf(poll(30_000)));
    expect(fingerprintOf(cmd("sed -n 1,80p a"))).not.toBe(fingerprintOf(cmd("sed -n 2,90p a")));
    const [, session] = /session_id: (\d{4})/.exec(poll(5));
    expect(of({ call_id: "c", output: "Process running with session ID 4711" }).output).toBe(
      `Process running with session ID ${session}`,
    );
  });

  test("usage in a field that is not known stays, so that the copy warns of it too", () => {
    const payload = { billing: { input_tokens: 12, account: 4711 }, usage: { audio_tokens: 34 } };
    expect(redacted("token_usage_record", payload)).toEqual({
      xxxxxxx: { input_tokens: 12, zxxxxxx: 1000 },
      usage: { xxxxx_tokens: 34 },
    });
  });

  test("a subagent has one name in the call, in the result and in its own header", () => {
    const redactor = new Redactor();
    const of = (type, payload) => JSON.parse(redactor.line(line(type, payload))).payload;
    of("session_meta", { agent_path: "/root/payroll" });
    const spawn = { name: "spawn_agent", arguments: '{"task_name":"layoffs"}' };
    expect(exchange(spawn, '{"task_name":"/root/layoffs"}', redactor)).toMatchObject([
      { name: "spawn_agent", arguments: '{"task_name":"zxxxxxx"}' },
      { output: '{"task_name":"/root/zxxxxxx"}' },
    ]);
    expect(of("session_meta", { agent_path: "/root/layoffs" }).agent_path).toBe("/root/zxxxxxx");
  });

  test.each([
    ['{"error":{"code":"rate_limit_exceeded","message":"Slow down, Ada."}}', '"code":"rate_limit_exceeded"'],
    ['unexpected status 404 Not Found: {"error":{"code":"DeploymentNotFound"}}, url: ada.test', "DeploymentNotFound"],
    ['{"error":{"code":429,"type":"ada_is_over_budget"}}', '"code":429'],
    ["exceeded retry limit, last status: 429 Too Many Requests for Ada", "last status: 429"],
  ])("of the error %s, the provider's code stays", (message, kept) => {
    const copy = redacted("event_msg", { type: "task_complete", error: { message } }).error.message;
    expect(copy).toContain(kept);
    expect(copy).not.toMatch(/ada/i);
  });

  test.each([
    ["gpt-5.4", true],
    ["deepseek-r1:14b", true],
    ["openai/gpt-oss-120b", true],
    ["gpt-6.3-astra", true],
    ["gpt-5-1-codex-2025-11-13", true],
    ["claude-sonnet-4-5", true],
    ["acme-gpt-5", false],
    ["gpt-5.4-acme", false],
    ["acme/gpt-5.4", false],
    ["openai/ft:gpt-4o:acme::9x1", false],
    ["gpt-4o-2024-08-06.ft-0a1b2c3d-acme", false],
    ["models/acme-legal.gguf", false],
    ["ft:gpt-4.1:acme:payroll:9x1", false],
    ["/home/ada/models/own.gguf", false],
  ])("the model %s stays: %s", (model, stays) => {
    expect(redacted("turn_context", { model }).model === model).toBe(stays);
  });
});

describe("another party's JSON is text", () => {
  const ID = "0190aaaa-bbbb-7ccc-8ddd-111111111111";
  const data = {
    id: ID,
    goal: { createdAt: "1984-05-06", tokensUsed: 250_000 },
    metadata: { timeout: 4_111_111_111_111_111, exit_code: 4711 },
    model: "gpt-4o",
    positive: true,
    visits: [{}, {}],
  };
  const text = JSON.stringify(data);
  const ANY_OF_IT = /0190aaaa|1984|250000|41111|4711|gpt-4o|true|\{\},|metadata|bank/;

  test.each([
    ["an MCP tool", { name: "mcp__bank__pay" }],
    ["an MCP tool with the name of one of Codex's", { name: "shell", namespace: "mcp__bank" }],
    ["a tool that passes on a server's data", { name: "read_mcp_resource" }],
  ])("in the call and the result of %s", (_, tool) => {
    expect(JSON.stringify(exchange({ ...tool, arguments: text }, text))).not.toMatch(ANY_OF_IT);
    expect(exchange(tool, "Exit code: 4711\nOutput:")[1].output).not.toMatch(ANY_OF_IT);
  });

  test("in a tool that the program around Codex brought", () => {
    const redactor = new Redactor();
    redactor.line(line("session_meta", { dynamic_tools: [{ name: "get_goal" }] }));
    expect(JSON.stringify(exchange({ name: "get_goal", arguments: text }, text, redactor))).not.toMatch(ANY_OF_IT);
  });

  test.each([
    ["a result without a call", "response_item", { type: "function_call_output", output: text }],
    ["a prompt", "response_item", { type: "message", content: [{ text }] }],
    ["an answer", "event_msg", { type: "agent_message", message: text }],
    ["an MCP event", "event_msg", { invocation: { arguments: data }, result: { Ok: { structuredContent: data } } }],
    ["an MCP item", "event_msg", { item: { arguments: data, result: { content: [data], _meta: data } } }],
    ["a schema", "turn_context", { final_output_json_schema: data }],
    ["a field of tomorrow", "event_msg", { answer: data }],
    ["a record of tomorrow", "answer", { id: ID, goal: data.goal }],
  ])("in %s", (_, type, payload) => {
    const original = line(type, payload);
    const copy = new Redactor().line(original);
    expect(copy).not.toMatch(ANY_OF_IT);
    expect(copy.length).toBe(original.length);
  });
});

describe("damage", () => {
  const whole = line("response_item", { type: "message", content: [{ text: 'Ünsal said {"id":"SECRET"} 4711 🙂.' }] });
  const story = (text) => {
    const { records, damage } = recover(text.trim());
    return [records.length, damage];
  };

  test("a line that is torn, joined or zeroed anywhere is damaged alike in the copy, and shows none of its text", () => {
    const cut = fc.integer({ min: 1, max: whole.length - 1 });
    const piece = fc.oneof(
      fc.constantFrom(whole, "\0\0\0"),
      cut.map((at) => whole.slice(0, at)),
      cut.map((at) => whole.slice(at)),
    );
    fc.assert(
      fc.property(fc.array(piece, { minLength: 1, maxLength: 3 }), (pieces) => {
        const text = pieces.join("").toWellFormed();
        fc.pre(attempt(text) === null);
        const copy = new Redactor().line(text);
        expect(story(copy)).toEqual(story(text));
        expect(Buffer.byteLength(copy)).toBe(Buffer.byteLength(text));
        expect(copy).not.toMatch(/nsal|said|SEC|RET|4711|🙂/);
      }),
      { numRuns: 400 },
    );
  });

  test("a torn record still says when it was written and what it was", () => {
    expect(new Redactor().line(whole.slice(0, 110))).toMatch(
      /^\{"timestamp":"2026-03-02T10:00:00.000Z","type":"response_item","payload":\{"type":"message"x+$/,
    );
  });
});
