import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { fileWith, folderWith, ROOT, readText } from "../support/files.js";
import { Rollout, START } from "../support/rollout.js";
import { exported, named } from "./exports.js";

const spansOf = (rollout, ...flags) => exported(fileWith(rollout), ...flags);
const attributesOf = async (...args) => (await spansOf(...args)).map(({ attributes }) => attributes);

test("every token figure stands under its own name", async () => {
  const usage = {
    input_tokens: 1000,
    cached_input_tokens: 600,
    cache_write_input_tokens: 300,
    output_tokens: 50,
    reasoning_output_tokens: 20,
    total_tokens: 1050,
  };
  const info = { total_token_usage: usage, last_token_usage: usage };
  const rollout = new Rollout().turn().answer().event("token_count", { info }).end();
  const [session, turn, sample] = await attributesOf(rollout, "--trace-per", "session");
  expect(sample).toMatchObject({
    "gen_ai.usage.input_tokens": 1000,
    "gen_ai.usage.cache_read.input_tokens": 600,
    "gen_ai.usage.cache_write.input_tokens": 300,
    "gen_ai.usage.cache_creation.input_tokens": 300,
    "gen_ai.usage.output_tokens": 50,
    "gen_ai.usage.reasoning.output_tokens": 20,
    "rollout.request.index": 1,
  });
  for (const [name, value] of Object.entries(usage))
    expect([turn[`rollout.turn.usage.${name}`], session[`rollout.session.usage.${name}`]]).toEqual([value, value]);
});

test("usage that is unknown is left out, and never zero", async () => {
  const [turn, sample] = await spansOf(new Rollout().turn().answer().abort(), "--name-turns");
  expect(Object.keys({ ...turn.attributes, ...sample.attributes }).filter((name) => name.includes(".usage."))).toEqual(
    [],
  );
  expect(turn).toMatchObject({
    name: "invoke_agent codex, turn 1, tokens unknown",
    attributes: { "rollout.turn.requests": 1, "rollout.turn.unrecorded_requests": 1 },
  });
});

test("--name-turns puts the number and the tokens into the turn's name, and into no other", async () => {
  const rollout = new Rollout().chat([41_000, 200], [41_000, 200]);
  rollout.turn().call("c1").count([41_100, 210], [100, 10]).result("c1").answer().abort();
  expect((await spansOf(rollout, "--name-turns")).map(({ name }) => name)).toEqual([
    "invoke_agent codex, turn 1, 41,200 tokens",
    "sample",
    "invoke_agent codex, turn 2, 110+ tokens",
    "sample",
    "execute_tool exec_command",
    "sample",
  ]);
});

test.each([
  ["ollama", "ollama"],
  ["azure", "azure.ai.openai"],
  ["amazon-bedrock", "aws.bedrock"],
  ["Mistral", "mistral_ai"],
  [undefined, "openai"],
])("the provider %s goes out as %s, beside the Codex version", async (model_provider, name) => {
  expect(await attributesOf(new Rollout({ model_provider }).chat([100, 10], [100, 10]))).toMatchObject([
    { "gen_ai.provider.name": name, "rollout.codex.version": "0.150.0" },
    { "gen_ai.provider.name": name },
  ]);
});

test.each([
  [[], {}, [undefined, undefined]],
  [["--tag-project"], {}, ["shop", "fix-cart"]],
  [["--content"], {}, ["shop", "fix-cart"]],
  [["--tag-project"], { repository_url: "git@example.com:acme/store.git" }, ["store", "fix-cart"]],
])("with %j and the remote %j, the project and branch are %j", async (flags, remote, expected) => {
  const rollout = new Rollout({ git: { branch: "fix-cart", ...remote } }).chat([100, 10], [100, 10]);
  const spans = await attributesOf(rollout, ...flags);
  expect(spans.map((span) => [span["rollout.project.name"], span["vcs.ref.head.name"]])).toEqual([expected, expected]);
});

test("without a flag, no prompt, output, folder or branch is in any span", async () => {
  const rollout = new Rollout({ cwd: "/srv/s3cret", git: { branch: "s3cret" } }).turn("s3cret");
  rollout.call("c1", "s3cret").result("c1", "s3cret").answer("s3cret").count([100, 10], [100, 10]).end();
  expect(JSON.stringify(await spansOf(rollout, "--trace-per", "session"))).not.toContain("s3cret");
});

test("a wait for approval is no part of the tool's span, and the turn says how its time divides", async () => {
  const escalated = JSON.stringify({ cmd: "make deploy", sandbox_permissions: "require_escalated" });
  // The prompt is at 4 s, the call at 5 s and its result at 606 s. The last answer is at 608 s, and the turn ends at 610 s.
  const rollout = new Rollout()
    .turn()
    .item("function_call", { name: "exec_command", call_id: "c1", arguments: escalated });
  rollout.wait(600).result("c1", "Wall time: 5.0000 seconds\nProcess exited with code 0\nOutput:\nok");
  rollout.count([100, 10], [100, 10]).answer().count([300, 30], [200, 20]).end();
  const [turn, , tool] = await spansOf(rollout);
  expect([tool.start - START, tool.end - START]).toEqual([601_000, 606_000]);
  expect(tool.attributes).toMatchObject({
    "rollout.tool.waited_ms": 596_000,
    "rollout.tool.waited_for_person_ms": 596_000,
    "rollout.tool.outcome": "completed",
  });
  const [model, tools, waiting, other] = ["model", "tools", "waiting", "other"].map(
    (part) => turn.attributes[`rollout.turn.time.${part}_ms`],
  );
  expect([tools, waiting, model + other, turn.attributes["rollout.turn.time.mostly"]]).toEqual([
    5000,
    596_000,
    8000,
    "waiting",
  ]);
});

test("an MCP tool names its server, and keeps its span's name", async () => {
  const call = { name: "search", namespace: "mcp__github", call_id: "c1", arguments: "{}" };
  const spans = await spansOf(new Rollout().turn().item("function_call", call).result("c1").end());
  expect(named(spans, "execute_tool search")[0].attributes).toMatchObject({
    "rollout.tool.mcp_server": "github",
    "rollout.tool.namespace": "mcp__github",
    "mcp.method.name": "tools/call",
  });
});

test("a cache miss stands on its request, with its cause, and on its turn", async () => {
  const rollout = new Rollout()
    .chat([50_000, 10], [50_000, 10])
    .chat([100_100, 20], [50_100, 10], { model: "gpt-5.5" });
  const [firstTurn, firstSample, turn, sample] = await attributesOf(rollout);
  expect(Object.keys({ ...firstTurn, ...firstSample }).filter((name) => name.includes("miss"))).toEqual([]);
  expect([turn, sample]).toMatchObject([
    { "rollout.turn.has_cache_miss": true, "rollout.turn.cache_missed_tokens": 50_000 },
    { "rollout.cache.miss_cause": "model-change", "rollout.cache.missed_tokens": 50_000 },
  ]);
});

test("a turn has each limit's percentage as it stood at its end", async () => {
  const limits = (percent) => ({
    rate_limits: {
      primary: { used_percent: percent, window_minutes: 300 },
      secondary: { used_percent: 7, window_minutes: 10_080 },
    },
  });
  const rollout = new Rollout().turn().call("c1").count([100, 10], [100, 10], limits(40)).result("c1");
  rollout.answer().count([300, 30], [200, 20], limits(42)).end();
  expect((await attributesOf(rollout))[0]).toMatchObject({
    "rollout.limit.id": "codex",
    "rollout.limit.used_percent_300m": 42,
    "rollout.limit.used_percent_10080m": 7,
  });
});

test("the docs name every attribute", () => {
  const folder = path.join(ROOT, "src/trace");
  const source = fs
    .readdirSync(folder)
    .filter((name) => name.endsWith(".ts"))
    .map((name) => readText(path.join(folder, name)));
  const names = [...source.join().matchAll(/"((?:rollout|gen_ai|vcs)\.[a-z_.]+)"(?=:|\] =)/g)].map(([, name]) => name);
  expect(names.length).toBeGreaterThan(50);
  expect(names.filter((name) => !readText(path.join(ROOT, "docs/tracing.md")).includes(`\`${name}\``))).toEqual([]);
});

test("a turn names the model of its last request, and its requests are numbered", async () => {
  const rollout = new Rollout().turn().call("c1").count([100, 10], [100, 10]).result("c1");
  rollout.record("turn_context", { model: "gpt-5.5" }).answer().count([300, 30], [200, 20]).end();
  const spans = await spansOf(rollout);
  expect(spans[0].attributes["gen_ai.request.model"]).toBe("gpt-5.5");
  expect(named(spans, "sample").map(({ attributes }) => attributes["rollout.request.index"])).toEqual([1, 2]);
});

test("the miss after a compaction stands on its request, but does not mark the turn", async () => {
  const rollout = new Rollout().chat([50_000, 10], [50_000, 10]).begin().compacted().end();
  const [turn, sample] = (await attributesOf(rollout.chat([70_000, 20], [20_000, 10]))).slice(-2);
  expect([sample["rollout.cache.miss_cause"], turn["rollout.turn.has_cache_miss"]]).toEqual(["compaction", undefined]);
});

test("a wait behind another call is not a wait for a person", async () => {
  const ran = (seconds) => `Wall time: ${seconds}.0000 seconds\nProcess exited with code 0\nOutput:\n`;
  // The calls are at 5 s and 6 s. The first runs until 15 s, and then the second for a second.
  const rollout = new Rollout().turn().call("c1").call("c2").wait(8).result("c1", ran(10)).result("c2", ran(1)).end();
  const { attributes } = named(await spansOf(rollout), "execute_tool exec_command")[1];
  expect(["waited_ms", "queued_ms", "waited_for_person_ms"].map((name) => attributes[`rollout.tool.${name}`])).toEqual([
    9000,
    9000,
    undefined,
  ]);
});

test("a limit's window of unknown length is left out", async () => {
  const rollout = new Rollout()
    .turn()
    .answer()
    .count([100, 10], [100, 10], { rate_limits: { primary: { used_percent: 5 } } });
  expect(Object.keys((await attributesOf(rollout.end()))[0]).filter((name) => name.includes("limit"))).toEqual([]);
});

test("a subagent's task name goes out only with --content, and its spans name the session and the user", async () => {
  const parent = new Rollout().chat([100, 10], [100, 10]);
  const source = { subagent: { thread_spawn: { parent_thread_id: parent.id, agent_path: "/root/s3cret" } } };
  const child = new Rollout({ source }, 3).chat([40, 4], [40, 4]);
  const folder = folderWith({ [parent.name]: parent, [child.name]: child });
  const spans = await exported(folder, "--user", "ada");
  expect([JSON.stringify(spans).includes("s3cret"), named(spans, "invoke_agent subagent").length]).toEqual([false, 1]);
  expect(spans.map(({ attributes }) => [attributes["session.id"], attributes["user.id"]])).toEqual(
    Array(4).fill([parent.id, "ada"]),
  );
  expect(named(await exported(folder, "--content"), "invoke_agent s3cret").length).toBe(1);
});

test("a file without a header is not named after its file", async () => {
  const rollout = new Rollout().chat([100, 10], [100, 10]);
  rollout.lines.shift();
  const spans = await exported(fileWith(rollout, "s3cret.jsonl"), "--trace-per", "session");
  expect([spans.length, JSON.stringify(spans).includes("s3cret")]).toEqual([3, false]);
});

test("a request has the conventional names for its effort and streaming, and an answer a reason for its end", async () => {
  const [turn, sample] = await attributesOf(new Rollout().chat([100, 10], [100, 10]), "--content");
  expect(sample).toMatchObject({ "gen_ai.request.reasoning.level": "medium", "gen_ai.request.stream": true });
  expect(JSON.parse(turn["gen_ai.output.messages"])).toMatchObject([{ role: "assistant", finish_reason: "stop" }]);
});

test("a command's program goes out with the project's name, and never its arguments", async () => {
  const rollout = new Rollout().turn().call("c1", "npm run s3cret").count([100, 10], [100, 10]);
  rollout.result("c1", "Wall time: 1.0000 seconds\nProcess exited with code 3\nOutput:\n").end();
  const [plain, tagged] = [await attributesOf(rollout), await attributesOf(rollout, "--tag-project")];
  expect([plain[2]["rollout.tool.program"], tagged[2]["rollout.tool.program"]]).toEqual([undefined, "npm"]);
  expect(plain[2]["process.exit.code"]).toBe(3);
  expect(JSON.stringify(tagged)).not.toContain("s3cret");
});

test("--cost prices each request that has a price, and a turn only if all of its requests have one", async () => {
  const prices = fileWith(JSON.stringify({ house: { input: 2, output: 10 } }), "prices.json");
  const rollout = new Rollout().chat([500_000, 100_000], [500_000, 100_000], { model: "house" });
  rollout.chat([500_100, 100_010], [100, 10], { model: "unheard-of" });
  const [turn, sample, ...unpriced] = await attributesOf(rollout, "--prices", prices);
  expect([turn["rollout.turn.cost_usd"], sample["gen_ai.usage.cost"]]).toEqual([2, 2]);
  expect(
    [unpriced, await attributesOf(rollout)]
      .flat()
      .flatMap(Object.keys)
      .filter((name) => name.includes("cost")),
  ).toEqual([]);
});
