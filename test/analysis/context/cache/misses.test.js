import { describe, expect, test } from "vitest";
import { cacheLifetimeMs } from "../../../../src/analysis/context/cache/cause.ts";
import { json, output, unwrapped } from "../../../support/cli.js";
import { fileWith, folderWith } from "../../../support/files.js";
import { Billed, contextOf, words } from "../support.js";

const missesOf = async (rollout) =>
  (await contextOf(rollout)).cacheMisses.map(({ cause, missedTokens, cachedUpTo: { part, turnIndex } }) => [
    cause,
    missedTokens,
    turnIndex ?? part,
  ]);

/** Two turns whose cache held. The instructions are a little under 10,000 tokens. */
const warm = (context) => new Billed().ask(10_000, 0, context).ask(30_000, 9984, context);

describe("the cause", () => {
  test.each([
    ["model-change", { model: "gpt-5.5" }],
    ["effort-change", { effort: "high" }],
    ["instructions-change", { personality: "friendly" }],
    ["instructions-change", { user_instructions: "Use tabs." }],
    ["tools-change", { disabled_plugin_ids: ["github"] }],
    ["settings-change", { approval_policy: "never" }],
    ["settings-change", { collaboration_mode: { mode: "plan" } }],
    ["no-change", { cwd: "/srv/other", current_date: "2026-03-03" }],
  ])("is %s after %j", async (cause, context) => {
    expect(await missesOf(warm().ask(30_100, 2048, context))).toEqual([[cause, 27_952, "instructions"]]);
  });

  test.each([
    ["tools-change", true, { top_level_tools: { exec: "b" }, agents_md: {} }],
    ["instructions-change", false, { agents_md: { text: "Use tabs." } }],
    ["no-change", true, { top_level_tools: { exec: "a" }, agents_md: {} }],
    ["no-change", false, { environments: { current_date: "2026-03-03" } }],
  ])("is %s after a world_state with full: %s, %j", async (cause, full, state) => {
    const rollout = new Billed().record("world_state", {
      full: true,
      state: { top_level_tools: { exec: "a" }, agents_md: {} },
    });
    rollout.ask(30_000).record("world_state", { full, state }).ask(30_100, 0);
    expect(await missesOf(rollout)).toEqual([[cause, 30_000, "nothing"]]);
  });

  test("is no change of settings if the cache held past them", async () => {
    const rollout = warm().ask(50_000, 29_952).ask(50_100, 29_952, { approval_policy: "never" });
    expect(await missesOf(rollout)).toEqual([["no-change", 20_048, 2]]);
  });

  test("is no change that an earlier request already survived", async () => {
    const changed = { approval_policy: "never" };
    expect(await missesOf(warm().ask(30_100, 29_952, changed).ask(30_200, 0, changed))).toEqual([
      ["no-change", 30_100, "nothing"],
    ]);
  });

  test.each([
    ["gpt-6-sol", 29, "no-change"],
    ["gpt-6-sol", 31, "pause"],
    ["gpt-5.5", 23 * 60, "no-change"],
    ["gpt-5.5", 25 * 60, "pause"],
    ["gpt-5.4", 59, "no-change"],
    ["gpt-5.4", 61, "pause"],
    ["qwen3-coder", 48 * 60, "no-change"],
  ])("on %s after %i idle minutes is %s", async (model, minutes, cause) => {
    expect(
      await missesOf(
        warm({ model })
          .wait(60 * minutes)
          .ask(30_100, 0, { model }),
      ),
    ).toEqual([[cause, 30_000, "nothing"]]);
  });

  test("is no pause if the cache held past the instructions", async () => {
    expect(await missesOf(warm().ask(50_000, 29_952).wait(7200).ask(50_100, 29_952))).toEqual([
      ["no-change", 20_048, 2],
    ]);
  });

  test("is a resume where the running total began again", async () => {
    const rollout = new Billed({ cli_version: "0.58.0" }).ask(30_000);
    rollout.total = [0, 0, 0, 0];
    expect(await missesOf(rollout.ask(31_000, 0))).toEqual([["resume", 30_000, "nothing"]]);
  });

  test("is a history that shrank, but the input that comes back is no miss", async () => {
    expect(await missesOf(warm().turn().run(50_000, 29_952).run(20_000, 2048).run(50_100, 49_920))).toEqual([
      ["history-shrank", 17_952, "instructions"],
    ]);
  });
});

describe("reasoning that a new prompt drops", () => {
  /** The third turn begins at 30,100 tokens, reasons for 3,000, and reads 20,000 more. */
  const reasoned = () => warm().turn().run(30_100, 29_952, { reasoning: 3000 }).answer().bill(53_120, 10, 30_080).end();

  test("is the cause if the cache ends where the reasoning stood", async () => {
    expect(await missesOf(reasoned().ask(50_140, 30_080))).toEqual([["reasoning-dropped", 50_120 - 30_080, 3]]);
  });

  test("does not hide a miss that goes further back, nor explain it", async () => {
    expect(await missesOf(reasoned().ask(50_140, 4480))).toEqual([["no-change", 50_120 - 4480, "instructions"]]);
  });

  test("is not missed itself, even if a long prompt takes its place", async () => {
    const rollout = warm().turn().run(30_100, 29_952, { reasoning: 20_000 }).answer().bill(50_130, 10, 30_080).end();
    expect(await missesOf(rollout.turn(words(25_000)).answer().bill(55_145, 10, 30_080).end())).toEqual([]);
  });

  test("is no cause for a model that has kept it before", async () => {
    const rollout = reasoned().turn().run(53_140, 53_120, { reasoning: 3000 }).answer().bill(76_160, 10, 53_120).end();
    expect(await missesOf(rollout.ask(76_180, 53_120))).toEqual([["no-change", 23_040, 4]]);
  });

  test("goes back past a prompt that only steered the turn", async () => {
    const rollout = warm().turn().run(30_100, 29_952, { reasoning: 3000 }).run(53_120, 30_080);
    rollout
      .message("user", "Also this.")
      .event("user_message", { message: "Also this." })
      .answer()
      .bill(53_150, 10, 53_120)
      .end();
    expect(await missesOf(rollout.ask(50_170, 30_080))).toEqual([["reasoning-dropped", 50_150 - 30_080, 3]]);
  });

  test("is no cause in the middle of a turn", async () => {
    const rollout = warm().turn().run(30_100, 29_952, { reasoning: 3000 }).run(53_120, 30_080).run(53_150, 30_080);
    expect(await missesOf(rollout)).toEqual([["no-change", 23_040, 3]]);
  });
});

test("a turn that was rolled back was not sent again", async () => {
  const rollout = warm().ask(60_000, 29_952).event("thread_rolled_back", { num_turns: 1 }).ask(45_000, 29_952);
  expect(await missesOf(rollout)).toEqual([]);
});

test("after a compaction, the cached part can end in what was installed", async () => {
  const rollout = warm().begin().compacted().end().ask(20_000, 2048).ask(20_100, 14_000);
  expect(await missesOf(rollout)).toEqual([
    ["compaction", 17_952, "instructions"],
    ["no-change", 6000, 3],
  ]);
  expect((await contextOf(rollout)).cacheMisses[1].cachedUpTo.part).toBe("compaction");
});

test("a fork's first request is the fork's miss, and its parent's misses are not its own", async () => {
  const parent = warm().ask(30_100, 0);
  const fork = new Billed({ forked_from_id: parent.id }, 600).copy(parent.lines);
  fork.total = parent.total;
  const { threads } = await json("context", folderWith({ [parent.name]: parent, [fork.name]: fork.ask(30_200, 2048) }));
  expect(threads[1].cacheMisses).toMatchObject([{ cause: "fork", missedTokens: 28_052, uncachedTokens: 28_152 }]);
});

test("all uncached input is accounted for", async () => {
  const rollout = warm().ask(31_000, 0).ask(32_000, 28_000).begin().compacted().end().ask(12_000, 2000);
  expect((await contextOf(rollout)).uncached).toEqual({
    uncachedTokens: 10_000 + 20_016 + 31_000 + 4000 + 10_000,
    newTokens: 32_000,
    missedTokens: 30_000,
    smallMissTokens: 16 + 3000,
    compactionTokens: 10_000,
    forkTokens: 0,
    unknownTokens: 0,
  });
});

test.each([
  ["No request missed the cache by 4,096 tokens or more.", warm()],
  ["No request has any cached input.", new Billed().ask(10_000).ask(10_100)],
  ["A miss is put down to the provider", warm().ask(30_100, 0)],
])("the report says: %s", async (sentence, rollout) => {
  expect(unwrapped(await output("context", fileWith(rollout)))).toContain(sentence);
});

test.each([
  ["gpt-5.10-codex", 30],
  ["openai/gpt-5.6-sol", 30],
  ["gpt-5-codex", 60],
  ["o3", 60],
  ["gpt-oss-20b", null],
  [null, null],
])("the documented cache lifetime of %s is %s minutes", (model, minutes) => {
  expect(cacheLifetimeMs(model)).toBe(minutes && minutes * 60_000);
});

describe("what is no fault of the user's", () => {
  const causesOf = async (rollout) => (await contextOf(rollout)).cacheMisses.map(({ cause }) => cause);

  test("a change of effort that Codex appends, or that the model takes as an item", async () => {
    const changed = (model) => new Billed().ask(50_000, 0, { model }).turn("Go on.", { model, effort: "high" });
    const appended = changed("gpt-6-astra").item("configuration_update", { reasoning: { effort: "high" } });
    const rollouts = [changed("gpt-5.5"), changed("gpt-6.1-sol"), appended].map((one) =>
      one.answer().bill(51_000).end(),
    );
    expect(await Promise.all(rollouts.map(causesOf))).toEqual([["effort-change"], ["no-change"], ["no-change"]]);
  });

  test("a change after the cache has expired", async () => {
    expect(await causesOf(new Billed().ask(50_000, 0).wait(7200).ask(51_000, 0, { effort: "high" }))).toEqual([
      "pause",
    ]);
  });

  test("a provider that reports no cached tokens", async () => {
    const context = await contextOf(new Billed({ model_provider: "proxy" }).ask(50_000, 0).ask(51_000, 0));
    expect(context).toMatchObject({ cacheMisses: [], uncached: { newTokens: 51_000, unknownTokens: 50_000 } });
  });
});
