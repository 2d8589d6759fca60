import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { analyseContext } from "../src/analysis/context/context.ts";
import { apportion } from "../src/analysis/context/items/apportion.ts";
import { Detail } from "../src/model/events.ts";
import { loadSession } from "../src/session/load.ts";
import { json } from "./support/cli.js";
import { add, fileWith, RECORDINGS, readText, recording, rolloutsIn, textOf } from "./support/files.js";
import { Rollout } from "./support/rollout.js";

/** Adds a request's count to a rollout, and keeps the running total. */
function billing(rollout) {
  let total = [0, 0, 0, 0];
  return (...last) => {
    total = total.map((sum, index) => sum + (last[index] ?? 0));
    return rollout.count(total, last);
  };
}

const contextOf = async (rollout, ...args) => (await json("context", fileWith(rollout), ...args)).threads[0];
const sizes = ({ items }, category) =>
  items.filter((item) => item.category === category).map(({ tokens, carriedTokens }) => [tokens, carriedTokens]);
const words = (count) => "word ".repeat(count);

describe("attribution", () => {
  test("the model's items take its output, and a tool's output the rest of the growth", async () => {
    const rollout = new Rollout();
    const bill = billing(rollout);
    rollout.turn().reasoning().call("c1");
    bill(5000, 100, 0, 70)
      .event("exec_command_end", { call_id: "c1", aggregated_output: words(900) })
      .result("c1", words(900))
      .call("c2");
    bill(6100, 20).result("c2", words(30)).answer();
    bill(6160, 10).end();
    const context = await contextOf(rollout);
    expect(sizes(context, "reasoning")).toEqual([[70, 140]]);
    expect(sizes(context, "tool-call")).toEqual([
      [30, 60],
      [20, 20],
    ]);
    expect(sizes(context, "tool-output")).toEqual([
      [1000, 2000],
      [40, 40],
    ]);
    expect(add([...sizes(context, "instructions"), ...sizes(context, "user")].map(([tokens]) => tokens))).toBe(5000);
  });

  test.each([
    ["dropped", 5050, []],
    ["kept", 7050, [[2000, 2000]]],
  ])("reasoning that is %s at the next prompt", async (_, input, reasoning) => {
    const rollout = new Rollout();
    const bill = billing(rollout);
    rollout.turn().reasoning().answer();
    bill(5000, 2040, 0, 2000).end().turn().answer();
    bill(input, 10).end();
    const context = await contextOf(rollout);
    expect([sizes(context, "reasoning"), sizes(context, "assistant"), sizes(context, "user")[1]]).toEqual([
      reasoning,
      [[40, 40]],
      [10, 10],
    ]);
  });

  test("growth that no line accounts for is unattributed", async () => {
    const rollout = new Rollout();
    const bill = billing(rollout);
    rollout.turn().call("c1");
    bill(5000, 20).result("c1", "ok").answer();
    bill(14_020, 10).end();
    const context = await contextOf(rollout);
    expect(sizes(context, "tool-output")[0][0]).toBeLessThan(10);
    expect(sizes(context, "unattributed")[0][0]).toBeGreaterThan(8990);
  });

  test("a compaction and a rollback end what items cost", async () => {
    const rollout = new Rollout();
    const bill = billing(rollout);
    rollout.turn().call("c1");
    bill(5000, 20).result("c1", words(3000)).answer();
    bill(8020, 10)
      .end()
      .begin()
      .compacted({ replacement_history: [{ type: "compaction", encrypted_content: "x" }] })
      .end()
      .turn()
      .answer();
    bill(5600, 300).end().event("thread_rolled_back", { num_turns: 1 }).turn().answer();
    bill(5600, 10).end();
    const context = await contextOf(rollout);
    const [[summary, carried]] = sizes(context, "summary");
    expect([sizes(context, "tool-output"), sizes(context, "assistant"), summary, carried]).toEqual([
      [[3000, 3000]],
      [],
      600,
      1200,
    ]);
    expect(context.compactions).toMatchObject([
      { contextBefore: 8030, nextInput: 5600, usage: null, kept: [{}, { category: "summary", tokens: 600 }, {}] },
    ]);
  });

  test.each([
    ["0.177.3-images", "image"],
    ["0.177.3-realtime", "realtime"],
    ["0.144.6-fork", "inherited"],
    ["0.177.3-fork", "inherited"],
    ["0.98.0-fork", "environment"],
  ])("%s has %s items", async (name, category) => {
    const { threads } = await json("context", recording(name));
    expect(
      threads.flatMap((thread) => sizes(thread, category)).filter(([tokens]) => tokens > 0).length,
    ).toBeGreaterThan(0);
  });

  test("--turn charges the items for that turn alone", async () => {
    const folder = recording("0.177.3-showcase");
    const [{ items }] = (await json("context", folder, "--turn", "2")).threads;
    expect(add(items.map((item) => item.carriedTokens))).toBe(9349 + 9635 + 10_168);
  });

  test.each(RECORDINGS)(
    "each request's items add up to its input, wherever the file ends: $name",
    async ({ folder }) => {
      await fc.assert(
        fc.asyncProperty(fc.constantFrom(...rolloutsIn(folder)), fc.nat(30), async (file, cut) => {
          const lines = readText(file).trimEnd().split("\n");
          const stdin = [Buffer.from(textOf(lines.slice(0, Math.max(1, lines.length - cut))))];
          const { threads } = await loadSession("-", {
            stdin,
            detail: Detail.items,
            content: false,
            with: [],
            stateFolder: null,
            home: "",
          });
          const { samples, totals } = analyseContext(threads[0]);
          expect(samples.map(({ tokens }) => add(tokens))).toEqual(samples.map(({ request }) => request.usage.input));
          expect([samples.length, samples.every(({ tokens }) => Math.min(...tokens) >= 0)]).toEqual([
            totals.recordedRequests,
            true,
          ]);
        }),
        { numRuns: 6 },
      );
    },
  );

  test("shares are whole numbers that add up", () => {
    fc.assert(
      fc.property(
        fc.nat(1e9),
        fc.array(fc.double({ min: 0, max: 1e6, noNaN: true }), { minLength: 1 }),
        (total, weights) => {
          const shares = apportion(total, weights);
          expect([add(shares), shares.every((share) => Number.isInteger(share) && share >= 0)]).toEqual([total, true]);
        },
      ),
    );
  });
});

test("a cache miss is given its likely cause", async () => {
  const rollout = new Rollout();
  const bill = billing(rollout);
  const chat = (input, cached, context) => rollout.turn("Go on.", context).answer() && bill(input, 10, cached).end();
  chat(30_000, 0);
  chat(30_100, 29_000).wait(4000);
  chat(30_200, 2000);
  chat(30_300, 0, { effort: "high" });
  chat(30_400, 0, { effort: "high", model: "gpt-5.5" });
  chat(30_500, 1000, { effort: "high", model: "gpt-5.5" }).begin().compacted().end();
  chat(9000, 0, { effort: "high", model: "gpt-5.5" });
  const { cacheMisses } = await contextOf(rollout);
  expect(cacheMisses.map(({ cause, uncachedTokens }) => [cause, uncachedTokens])).toEqual([
    ["pause", 28_200],
    ["effort-change", 30_300],
    ["model-change", 30_400],
    ["no-change", 29_500],
    ["compaction", 9000],
  ]);
});

test("a run of polls is named, and a run of reads is not", async () => {
  const run = async (growth) => {
    const rollout = new Rollout().turn();
    const bill = billing(rollout);
    for (let n = 0; n < 4; n++)
      rollout.call(`c${n}`, `sleep ${10 + n}; gh run view`) && bill(50_000 + n * growth, 20).result(`c${n}`);
    return (await contextOf(rollout.end())).polling;
  };
  expect([await run(50), await run(5000)]).toMatchObject([
    [{ tool: "exec_command", requests: 4, inputTokens: 200_300 }],
    [],
  ]);
});
