import { expect, test } from "vitest";
import { json } from "../../support/cli.js";
import { add, EXAMPLE, example, fileWith, RECORDINGS, recording, signal } from "../../support/files.js";
import { Rollout } from "../../support/rollout.js";

// What the real screens showed for 131,000 tokens, of which 20,000 were reasoning.
test.each([
  ["0.47.0", 61, null],
  ["0.77.0", 52, 54],
  ["0.98.0", 52, null],
  ["0.177.3", 74, null],
])("context left on Codex %s", async (version, percent, status) => {
  const [{ contextLeft, figures }] = (await json("explain", signal(`${version}-tui-formula`, "home"))).threads;
  expect([contextLeft.percent, contextLeft.status?.percent ?? null]).toEqual([percent, status]);
  expect(figures.find(({ name }) => name === "tokens-used").value).toBe(78_500);
});

test("a model with a window of 272,000 compacts while 6% is shown", async () => {
  const [{ contextLeft }] = (await json("explain", signal("0.98.0-tui-formula", "home"))).threads;
  expect(contextLeft.compactsAt).toEqual({ tokens: 244_800, percent: 6 });
});

test("an app server's updates reconcile with the rollout that it wrote", async () => {
  expect((await json("explain", EXAMPLE, "--with", example("app-server.jsonl"))).sound).toBe(true);
});

test("the earliest compaction stands only in the running total, so a sum of the last usages misses it", async () => {
  const [{ figures, unrecorded }] = (await json("explain", recording("0.34.0-compact-local-manual"))).threads;
  expect([figures[0].steps, figures[1].steps, unrecorded]).toMatchObject([
    [],
    [{ code: "only-in-total", tokens: -790 }],
    [],
  ]);
});

test.each(RECORDINGS)("$name: every account over a period leads from the bill to its figure", async (recorded) => {
  const { period } = await json("explain", recorded.folder, "--since", "2020-01-01");
  const billed = add(recorded.truth.requests.map((request) => (request.recorded ? request.usage.total : 0)));
  for (const { figure } of period.ways) {
    expect(figure).toMatchObject({ unexplained: 0, breaks: [] });
    expect(period.recorded + add(figure.steps.map(({ tokens }) => tokens))).toBe(figure.value);
  }
  expect(period.recorded).toBe(billed);
});

test.each([
  [
    "cached tokens outside the input",
    { input_tokens: 100, cached_input_tokens: 5000, output_tokens: 10, total_tokens: 5110 },
    10,
  ],
  [
    "reasoning outside the output",
    { input_tokens: 100, output_tokens: 10, reasoning_output_tokens: 50, total_tokens: 160 },
    110,
  ],
])("with a provider that reports %s, nothing is unexplained", async (_, usage, tokensUsed) => {
  const info = { total_token_usage: usage, last_token_usage: usage };
  const rollout = new Rollout().turn().answer().event("token_count", { info }).event("token_count", { info }).end();
  const { sound, threads } = await json("explain", fileWith(rollout));
  expect([sound, threads[0].figures.find(({ name }) => name === "tokens-used").value]).toEqual([true, tokensUsed]);
});
