import { execFileSync } from "node:child_process";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { BIN, inspect, json, output, unwrapped } from "../../support/cli.js";
import { EXAMPLE, example, fileWith, linesOf, readJson, readText, signal, textOf } from "../../support/files.js";
import { spansOfLines } from "../../support/otlp.js";
import { Rollout } from "../../support/rollout.js";
import { buffering, HEADER, LISTS, overSse, rollout } from "./wire.js";

test.each([
  ["0.177.3-har-sse", "wire.har.gz"],
  ["0.177.3-har-ws", "wire.har.gz"],
  ["0.177.3-har-ws", "app-server.jsonl"],
  ["0.144.6-rules-sse", "app-server.jsonl"],
])("%s/%s gives what the server sent", async (name, capture) => {
  const sent = readJson(signal(name, "notices.json"));
  for (const args of [
    [signal(name, "home"), "--with", signal(name, capture)],
    [signal(name, capture)],
    [signal(name, "home"), "--with", signal(name, capture), "--with", signal(name, "app-server.jsonl")],
  ]) {
    const turns = (await json(...args)).threads.flatMap((thread) => thread.turns);
    expect(turns.flatMap(({ id, notices }) => notices.map((notice) => ({ turnId: id, ...notice })))).toMatchObject(
      sent,
    );
  }
});

test("saved SSE text is placed by its response's id, and otherwise reported", async () => {
  const stream =
    'event: response.created\ndata: {"type":"response.created","response":{"id":"r1"},"safety_buffering":{"use_cases":[],"reasons":[]}}\n';
  const capture = fileWith(`HTTP/1.1 200 OK\r\n${HEADER}: quick\r\n\r\n${stream}`);
  const own = new Rollout().turn().answer().usageRecord("r1", [100, 10]).end();
  expect((await json(fileWith(own), "--with", capture)).threads[0].turns[0].notices).toMatchObject([
    { fasterModel: "quick", request: 1, source: { line: 5 } },
  ]);
  const stray = await inspect(fileWith(rollout), "--with", capture);
  expect([
    unwrapped(stray.stdout).includes("1 notice matches no turn"),
    stray.stderr.includes("warning[unmatched-notice]"),
  ]).toEqual([true, true]);
});

test("Codex's own event in a rollout is a notice", async () => {
  const event = { model: "gpt-5.4", ...LISTS, show_buffering_ui: true, faster_model: "quick" };
  const { threads } = await json(
    fileWith(new Rollout().turn().event("safety_buffering", event).answer().count([100, 10], [100, 10]).end()),
  );
  expect(threads[0].turns).toMatchObject([
    { noticeCoverage: "partial", unrecordedRequests: 0, notices: [{ fasterModel: "quick", request: 1 }] },
  ]);
});

test("a notice is an event on the sample that it came in, and changes nothing else", async () => {
  const spans = spansOfLines(await output("export", EXAMPLE, "--with", example("app-server.jsonl"), "--out", "-"));
  const [sample, ...others] = spans.filter((span) => span.events.length > 0);
  const attributes = {
    "rollout.notice.use_cases": ["cyber"],
    "rollout.notice.reasons": ["user_risk"],
    "rollout.notice.faster_model": "gpt-5.6-luna",
  };
  expect([others, sample]).toMatchObject([
    [],
    { name: "sample", error: null, events: [{ name: "SafetyBuffering", attributes }, { attributes }] },
  ]);
  // The last request of turn 4, on which the mock waited a second and a half.
  expect(sample.attributes["gen_ai.usage.input_tokens"] + sample.attributes["gen_ai.usage.output_tokens"]).toBe(9766);
  expect(sample.attributes["rollout.notice.wait_ms"]).toBeGreaterThan(1400);
  expect(spans.filter((span) => span.traceId === sample.traceId).map((span) => span.name)).toEqual(
    expect.arrayContaining(["compact", "install"]),
  );
});

test("coverage says how much was seen, and without a capture the answer is not none", async () => {
  const lines = linesOf(example("app-server.jsonl"));
  const partial = fileWith(
    textOf(
      lines.slice(
        0,
        lines.findIndex((line) => line.includes("safetyBuffering")),
      ),
    ),
  );
  const coverage = async (...args) =>
    (await json(EXAMPLE, ...args)).threads[0].turns.map((turn) => turn.noticeCoverage).join();
  expect(await coverage()).toBe("none,none,none,none,none,none");
  expect(await coverage("--with", partial)).toBe("full,full,full,partial,none,none");
  expect(await output("explain", EXAMPLE)).toMatch(/SafetyBuffering notices.*not captured/);
});

test("a HAR file's credentials reach no output", async () => {
  for (const args of [
    [],
    ["--json", "--content"],
    ["explain", "--verbose"],
    ["trace"],
    ["export", "--out", "-", "--content"],
  ]) {
    const { status, stdout, stderr } = await inspect(...args, fileWith(rollout), "--with", overSse([buffering()]));
    expect([status, (stdout + stderr).includes("s3cret")]).toEqual([0, false]);
  }
});

test.each([
  ["hello\n", "is no capture"],
  ['{"log": {"entries": [', "cut short"],
  ['{"type":"turn.started"}\n', "never shows a notice"],
])("%j is refused", async (content, message) => {
  expect(await inspect(EXAMPLE, "--with", fileWith(content))).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(message),
  });
});

test.each([
  ["app-server lines", () => [EXAMPLE, example("app-server.jsonl")], 2],
  ["a HAR file", () => [fileWith(rollout), overSse([buffering()])], 1],
  [
    "more than is looked at first",
    () => [EXAMPLE, fileWith(`${readText(example("app-server.jsonl"))}`.replace("\n", "\n".repeat(300_000)))],
    2,
  ],
])("a capture can come from a pipe: %s", (_, files, count) => {
  const script = '"$0" "$1" "$2" --json --with <(cat "$3")';
  const { threads } = JSON.parse(execFileSync("bash", ["-c", script, process.execPath, BIN, ...files()]));
  expect(threads[0].turns.flatMap(({ notices }) => notices).length).toBe(count);
});

test("a capture in an archive that is cut short gives what it holds, with a warning", async () => {
  const cut = fileWith(gzipSync(readText(example("app-server.jsonl"))).subarray(0, -10));
  const { threads, findings } = await json(EXAMPLE, "--with", cut);
  expect(threads[0].turns.flatMap(({ notices }) => notices).length).toBe(2);
  expect(findings.map(({ code }) => code)).toContain("damaged-capture");
});

test("a HAR file past the limit is refused by name, also inside an archive", async () => {
  const filler = gzipSync(Buffer.alloc(2 ** 24, "a"));
  const file = fileWith(Buffer.concat([gzipSync('{"log":{"entries":["'), ...Array(60).fill(filler)]));
  expect(await inspect(EXAMPLE, "--with", file)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(`${file} is larger than the limit of 256 MiB`),
  });
});
