import fs from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { differences } from "../../../src/cli/redact/run.ts";
import { loadSession } from "../../../src/session/session.ts";
import { inspect, json, output, unwrapped } from "../../support/cli.js";
import { EXAMPLE, example, fileWith, folderWith, RECORDINGS, readText, rolloutsIn } from "../../support/files.js";
import { idAt, Rollout } from "../../support/rollout.js";

async function redact(session, options = {}) {
  const folder = path.join(folderWith(), "copy");
  const said = unwrapped(await output("redact", session, "--out", folder, options));
  return { folder, said, files: rolloutsIn(folder) };
}

/** The fields of our JSON that hold a name or a path, and the estimates of `context`, which filler only comes close to. */
const NAMED = new Set([
  "file",
  "files",
  "cwd",
  "agentName",
  "name",
  "namespace",
  "server",
  "command",
  "message",
  "tool",
  "provider",
  "originator",
  "gitBranch",
]);
const unnamed = (document) =>
  JSON.parse(JSON.stringify(document, (key, value) => (NAMED.has(key) ? undefined : value)));

const sameAs = async (original, copy, ...command) =>
  expect(unnamed(await json(...command, copy))).toEqual(unnamed(await json(...command, original)));

test.each(RECORDINGS)(
  "the copy of $name gives the same report, explanation, cache misses and polls",
  async ({ folder: original }) => {
    const { folder, said } = await redact(original);
    expect(said).toContain("the same usage, turns and findings");
    await sameAs(original, folder);
    await sameAs(original, folder, "explain");
    const diagnoses = async (session) =>
      (await json("context", session)).threads.map(({ cacheMisses, polling }) => unnamed({ cacheMisses, polling }));
    expect(await diagnoses(folder)).toEqual(await diagnoses(original));
  },
);

test("the copy says what started each turn, why it failed, and how many credits were left", async () => {
  const rollout = new Rollout().turn("<heartbeat><instructions>Check payroll.</instructions></heartbeat>").answer();
  const rate_limits = (balance) => ({
    primary: { used_percent: 100, window_minutes: 300, resets_at: 1_772_460_000 },
    credits: { balance },
  });
  rollout.count([90, 10], [90, 10], { rate_limits: rate_limits("50.5") }).end();
  rollout.turnId = idAt(60);
  rollout.event("task_started", { turn_id: rollout.turnId, turn_attribution: { turn_trigger: "automation_payroll" } });
  rollout.answer().count([180, 20], [90, 10], { rate_limits: rate_limits("20") });
  rollout.end({ error: { message: "You've hit your usage limit, Ada.", codex_error_info: "other" } });

  const { folder, files } = await redact(fileWith(rollout, rollout.name));
  expect(readText(files[0])).not.toMatch(/payroll|Ada/);
  expect((await json(folder)).threads[0].turns).toMatchObject([
    { trigger: "heartbeat" },
    { trigger: "automation", error: "usage_limit_exceeded" },
  ]);
  expect(JSON.stringify(await json("limits", folder))).toContain('"creditsSpent":30.5');
});

test("a session's subagents are copied with it, and the user is told what is left", async () => {
  const { files, said } = await redact(EXAMPLE);
  expect(files.map((file) => path.basename(file))).toEqual(fs.readdirSync(example("session")));
  expect(said).toMatch(/Still in it .*local time.* gpt-.*Wall time/);
  expect(said).toContain(`inspect ${files[0]}`);
  expect(files.map(readText).join("")).not.toMatch(/\/home\/|cart\.sh|discount|tester/i);
});

test("the copy's context is shared out among the categories as the original's is, within 1% of the input", async () => {
  const [original, copy] = await Promise.all(
    [EXAMPLE, (await redact(EXAMPLE)).files[0]].map(async (file) => (await json("context", file)).threads[0]),
  );
  const carried = ({ categories }) => new Map(categories.map((one) => [one.category, one.carriedTokens]));
  expect([...carried(copy).keys()].sort()).toEqual([...carried(original).keys()].sort());
  for (const [category, tokens] of carried(original))
    expect(Math.abs(carried(copy).get(category) - tokens)).toBeLessThan(original.usage.input / 100);
});

test("a fork takes its parent along, and so does not warn that the parent is missing", async () => {
  const { files, said } = await redact(rolloutsIn(example("fork"))[1]);
  expect(files.map((file) => path.basename(file))).toEqual(fs.readdirSync(example("fork")).slice(0, 2));
  expect(said).toContain("the same usage, turns and findings");
});

test("a name that the user gave a file does not stay", async () => {
  const { lines } = new Rollout().chat([100, 10], [100, 10]);
  const { folder } = await redact(fileWith(`${lines.slice(1).join("\n")}\n`, "acme-merger.jsonl"));
  expect(fs.readdirSync(folder)).toEqual(["rollout.jsonl"]);
});

describe("damage stays damage", () => {
  const whole = readText(EXAMPLE);
  const findings = async (file) => (await json(file)).findings.map(({ code, source }) => [code, source.line]);

  test.each([
    ["torn-line", () => whole.slice(0, -40)],
    ["joined-records", () => whole.replace("}\n{", "}{")],
    ["nul-bytes", () => whole + "\0".repeat(100)],
    ["invalid-usage", () => whole.replace(/"input_tokens":\d+/, '"input_tokens":"many"')],
    ["cut-archive", () => gzipSync(whole).subarray(0, -2000)],
  ])("%s", async (code, damaged) => {
    const original = fileWith(damaged());
    const { folder } = await redact(original);
    const copy = path.join(folder, fs.readdirSync(folder)[0]);
    expect((await findings(copy)).map(([one]) => one)).toContain(code);
    expect(await findings(copy)).toEqual(await findings(original));
    expect((await inspect("explain", "--check", copy)).status).toBe(3);
  });
});

test("a copy that tells another story is noticed", async () => {
  const options = { home: "", needs: ["history"], content: false, with: [], stateFolder: null };
  const load = (rollout) => loadSession(fileWith(rollout), options);
  const [one, other] = await Promise.all([100, 101].map((input) => load(new Rollout().chat([input, 1], [input, 1]))));
  expect(differences(one, one)).toEqual([]);
  expect(differences(one, other)).toEqual(["usage", "running totals"]);
});

describe("refusals", () => {
  const rollout = new Rollout().chat([100, 10], [100, 10]);
  const inHome = `sessions/2026/03/02/${rollout.name}`;

  test("a folder that holds anything, such as the original, is left as it is", async () => {
    const original = fileWith(rollout, rollout.name);
    const { status, stderr } = await inspect("redact", original, "--out", path.dirname(original));
    expect([status, readText(original)]).toEqual([1, String(rollout)]);
    expect(stderr).toContain("it is not empty");
  });

  test.each(["the user's own", "the session's"])("nothing is written inside %s Codex home", async (whose) => {
    const home = folderWith({ [inHome]: rollout });
    const [session, env] = whose === "the session's" ? [path.join(home, inHome), {}] : [EXAMPLE, { CODEX_HOME: home }];
    const { status, stderr } = await inspect("redact", session, "--out", path.join(home, "copy"), { env });
    expect([status, fs.readdirSync(home)]).toEqual([1, ["sessions"]]);
    expect(stderr).toContain("Codex home");
  });

  test.each([
    [["-", "--out", "copy"], 2, "Save it to a file first"],
    [[EXAMPLE, "--out", "-"], 2, "--out takes a folder"],
    [[EXAMPLE], 2, "--out"],
    [[EXAMPLE, "--out", EXAMPLE], 1, "it is no folder"],
    [[example("app-server.jsonl"), "--out", "copy"], 1, "only rollouts can be redacted"],
  ])("redact %j", async (args, status, message) => {
    expect(await inspect("redact", ...args)).toMatchObject({ status, stderr: expect.stringContaining(message) });
  });
});
