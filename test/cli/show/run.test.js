import path from "node:path";
import { gzipSync } from "node:zlib";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { inspect, json, output, unwrapped } from "../../support/cli.js";
import { EXAMPLE, example, fileWith, folderWith, linesOf, readText, rolloutsIn, textOf } from "../../support/files.js";

const LINES = linesOf(EXAMPLE);
const lineWith = (text, lines = LINES) => lines.findIndex((line) => line.includes(text)) + 1;
const withLine = (number, text) => fileWith(textOf(LINES.with(number - 1, text)));
const shown = async (file, line, ...flags) => (await json("show", `${file}:${line}`, ...flags)).lines;

const answer = (text) =>
  JSON.stringify({
    timestamp: "2026-12-25T21:14:24.000Z",
    type: "response_item",
    payload: { type: "message", role: "assistant", content: [{ type: "output_text", text }] },
  });

test("every line that the report names for a request is shown as that request's usage", async () => {
  for (const { turns, id } of (await json(EXAMPLE)).threads) {
    for (const { index, requests } of turns) {
      for (const [position, { source }] of requests.entries()) {
        expect(await shown(source.file, source.line)).toMatchObject([
          { threadId: id, turnIndex: index, request: position + 1, holds: "usage" },
        ]);
      }
    }
  }
});

test.each([
  ['"type":"session_meta"', "Before the first turn"],
  ['"type":"custom_tool_call"', "Turn 1, written by the model in request 1.1"],
  ['"type":"custom_tool_call_output"', "Turn 1, the result of a tool that was called in request 1.1"],
  ['"type":"task_complete"', "Turn 1, after request 1.3."],
  ['"type":"compacted"', "Turn 4, where Codex installed the result of request 4.2"],
])("the first %s is placed", async (mark, words) => {
  expect(unwrapped(await output("show", `${EXAMPLE}:${lineWith(mark)}`))).toContain(words);
});

test("a line that a fork copied is said to be the parent's", async () => {
  const fork = rolloutsIn(example("fork"))[1];
  expect(await output("show", `${fork}:${lineWith('"last_token_usage"', linesOf(fork))}`)).toContain("Copied from");
});

test("a compressed file and a thread's id give the record that stands on the line", async () => {
  const name = `sessions/2026/12/25/${path.basename(EXAMPLE)}.gz`;
  const env = { CODEX_HOME: folderWith({ [name]: gzipSync(readText(EXAMPLE)) }) };
  const { lines } = await json("show", "e3f50491", "88", "--context", "1", "--content", { env });
  expect(lines.map(({ records }) => records[0].record)).toEqual(LINES.slice(86, 89).map((line) => JSON.parse(line)));
});

test("JSON holds no text from the conversation without --content", async () => {
  const line = lineWith("Customers say");
  expect(JSON.stringify(await shown(EXAMPLE, line))).not.toContain("Customers");
});

test("long text is cut, unless --full is given", async () => {
  const file = withLine(21, answer(`${"word ".repeat(400)}END`));
  expect(await output("show", `${file}:21`)).toMatch(/… 1,203 more characters.*Add --full/s);
  expect(await output("show", `${file}:21`, "--full")).toContain("END");
});

test("text cannot steer the terminal, and stays within its width", async () => {
  const file = withLine(21, answer(`\u001b[2Jred\u009b31m\u202e${"漢".repeat(100)}${"😀".repeat(50)}`));
  const body = (await output("show", `${file}:21`)).split("\n\n")[1];
  expect(body.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e\p{Cs}]/u);
  expect(Math.max(...body.split("\n").map((line) => stringWidth(line)))).toBeLessThanOrEqual(80);
  expect(body.match(/漢|😀/gu)).toHaveLength(150);
});

test("a damaged line is shown as it stands, with its finding", async () => {
  const text = await output("show", `${withLine(21, '{"timestamp":"2026-12-25T21:14')}:21`);
  expect(text).toMatch(/as it stands in the file.*\{"timestamp":"2026-12-25T21:14\n.*warning\[torn-line\]/s);
});

test("a bundle's line is shown without a turn", async () => {
  expect(await shown(example("bundle/trace.jsonl"), 2)).toMatchObject([{ turnIndex: null, records: [{}] }]);
});

test.each([
  [[`${EXAMPLE}:9999`], 1, `has ${LINES.length} lines`],
  [[EXAMPLE], 2, "name a line"],
  [[`${EXAMPLE}:0`], 2, "name a line"],
  [["-", "3"], 2, "cannot read a pipe"],
  [["missing.jsonl:3"], 1, "no such file"],
  [[example(""), "3"], 1, "holds several sessions"],
])("%j is refused", async (args, status, words) => {
  expect(await inspect("show", ...args)).toMatchObject({ status, stderr: expect.stringContaining(words) });
});
