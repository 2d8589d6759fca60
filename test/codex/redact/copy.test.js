import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Redactor } from "../../../src/codex/redact/copy.ts";
import { fingerprintOf } from "../../../src/codex/rollout/items/fingerprint.ts";
import { recover } from "../../../src/codex/rollout/recover.ts";
import { EXAMPLE, linesOf, RECORDINGS, rolloutsIn } from "../../support/files.js";

const TIME = "2026-03-02T10:00:00.000Z";
const line = (type, payload) => JSON.stringify({ timestamp: TIME, type, payload });
const redacted = (type, payload) => JSON.parse(new Redactor().line(line(type, payload))).payload;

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
  test("a record of counts stays whole, but for the account's plan and credits", () => {
    const info = { total_token_usage: { input_tokens: 1200, output_tokens: 34 }, model_context_window: 258_400 };
    const primary = { used_percent: 12.5, window_minutes: 300, resets_at: 1_772_445_600 };
    const rate_limits = { limit_id: "codex", primary, credits: { balance: "19.5" }, plan_type: "pro" };
    expect(redacted("event_msg", { type: "token_count", info, rate_limits })).toEqual({
      type: "token_count",
      info,
      rate_limits: {
        limit_id: "codex",
        primary,
        credits: { xxxxxxx: expect.stringMatching(/^[x0]{4}$/) },
        plan_type: "xxx",
      },
    });
  });

  test("Codex's lines before a tool's output stay, and the same words inside the output do not", () => {
    const preamble = "Wall time: 1.25 seconds\nProcess exited with code 2\nOutput:\n";
    const output = `Command: cat pay.txt\n${preamble}Exit code: 4711`;
    const copy = redacted("response_item", { type: "function_call_output", output }).output;
    expect(copy).toMatch(/^Command: [xz ]+\n/);
    expect(copy.slice(copy.indexOf("Wall"), -"Exit code: 4711".length)).toBe(preamble);
    expect(copy).not.toContain("4711");
  });

  test("commands of one program begin with one name, and polls that differ in a timeout stay alike", () => {
    const redactor = new Redactor();
    const of = (payload) => JSON.parse(redactor.line(line("response_item", payload))).payload;
    const cmd = (text) => JSON.parse(of({ arguments: JSON.stringify({ cmd: text }) }).arguments).cmd;
    const programs = ["cargo test", "cd payroll && cargo build", "shred plans.txt"].map(
      (text) => cmd(text).split(" ")[0],
    );
    expect(programs).toEqual(["xxxxx", "xxxxx", "zxxxx"]);
    const poll = (ms) => of({ input: `await tools.write_stdin({ session_id: 4711, yield_time_ms: ${ms} })` }).input;
    expect(fingerprintOf(poll(5))).toBe(fingerprintOf(poll(30_000)));
    expect(fingerprintOf(cmd("sed -n 1,80p a"))).not.toBe(fingerprintOf(cmd("sed -n 2,90p a")));
    const [, session] = /session_id: (\d{4})/.exec(poll(5));
    expect(of({ output: "Process running with session ID 4711" }).output).toBe(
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
    const call = of("response_item", { name: "spawn_agent", arguments: '{"task_name":"layoffs"}' });
    const result = of("response_item", { output: '{"task_name":"/root/layoffs"}' });
    expect([call, result]).toEqual([
      { name: "spawn_agent", arguments: '{"task_name":"zxxxxxx"}' },
      { output: '{"task_name":"/root/zxxxxxx"}' },
    ]);
    expect(of("session_meta", { agent_path: "/root/layoffs" }).agent_path).toBe("/root/zxxxxxx");
  });

  test("an MCP tool keeps no name, and its data keeps nothing under a key that Codex also uses", () => {
    const data = { id: "5f0c1b9e-3d2a-4c7b-9e1f-0a2b3c4d5e6f", model: "roadster", limit: 250_000, timestamp: TIME };
    const copy = JSON.stringify([
      redacted("response_item", { name: "mcp__bank__pay", arguments: JSON.stringify(data) }),
      redacted("response_item", { output: JSON.stringify(data) }),
      redacted("event_msg", {
        invocation: { server: "bank", arguments: data },
        result: { Ok: { structuredContent: data } },
      }),
    ]);
    expect(copy).toContain('"mcp__xxxx__xxx"');
    expect(copy).not.toMatch(/bank|pay|5f0c1b9e|roadster|250000|2026/);
  });

  test.each([
    ["gpt-5.4", true],
    ["deepseek-r1:14b", true],
    ["openai/gpt-oss-120b", true],
    ["ft:gpt-4.1:acme:payroll:9x1", false],
    ["/home/ada/models/own.gguf", false],
  ])("the model %s stays: %s", (model, stays) => {
    expect(redacted("turn_context", { model }).model === model).toBe(stays);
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
