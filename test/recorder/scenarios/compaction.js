// Compaction: local (a summary prompt) and remote (the /responses/compact endpoint, or a compaction trigger item).
import { setTimeout as sleep } from "node:timers/promises";
import { act, callTool, httpError, say, sh, summary } from "../mock/replies.js";
import { chatTurn, OVERFLOW, toolTurn } from "./common.js";

const LOCAL = { autoCompact: true };
const REMOTE = { autoCompact: true, provider: "openai" };
const traced = (settings) => ({ ...settings, trace: true });

// The earliest auto compaction ignores the last response's reasoning, so it comes one request later, and only in mid-turn.
const isEarly = (s) => !s.version.atLeast("0.58");
export const overflowingCalls = (s) => [
  act("Thinking at length", sh("sh test.sh"), OVERFLOW),
  ...(isEarly(s) ? [act("Listing", sh("ls"))] : []),
];

async function manual(s) {
  const t = await s.start();
  await toolTurn(s, t);
  await s.compact(t);
  await chatTurn(s, t);
}

async function auto(s) {
  const t = await s.start();
  await chatTurn(s, t, "Think hard about rounding.", s.version.atLeast("0.77") ? OVERFLOW : {});
  await chatTurn(s, t);
  await s.turn(t, "Think hard, then run the tests.", [...overflowingCalls(s), say("One test fails.")]);
}

const failing = (reply) => async (s) => {
  const t = await s.start();
  const ifItGoesOn = say("One test fails.", { optional: true });
  await s.turn(t, "Think hard, then run the tests.", [...overflowingCalls(s), ifItGoesOn], { compaction: [reply] });
  await s.turn(t, "Try again.", [say("Trying again."), ifItGoesOn]);
};

export const compaction = {
  "compact-local-manual": {
    description: "A turn, a manual local compaction, a turn.",
    settings: traced(LOCAL),
    run: manual,
  },
  "compact-local-auto": {
    description: "Local auto compaction before turn 2 (from 0.77 on) and in the middle of turn 3.",
    since: "0.40",
    settings: LOCAL,
    run: auto,
  },
  "compact-remote-manual": {
    description: "A turn, a manual remote compaction, a turn.",
    since: "0.77",
    settings: traced(REMOTE),
    run: manual,
  },
  "compact-remote-auto": {
    description: "Remote auto compaction before turn 2 and in the middle of turn 3.",
    since: "0.77",
    settings: traced(REMOTE),
    run: auto,
  },
  "compact-remote-endpoint": {
    description: "As compact-remote-auto, with the trigger form switched off so that /responses/compact is used.",
    since: "0.144",
    before: "0.160",
    settings: traced({ ...REMOTE, features: { remote_compaction_v2: false } }),
    run: auto,
  },
  "compact-local-failed": {
    description: "A local auto compaction in turn 1 is refused with HTTP 400; the next one, in turn 2, succeeds.",
    since: "0.40",
    settings: LOCAL,
    run: failing(httpError(400, "invalid_request")),
  },
  "compact-remote-failed": {
    description: "A remote auto compaction in turn 1 is refused with HTTP 400; the next one, in turn 2, succeeds.",
    since: "0.77",
    settings: traced(REMOTE),
    run: failing(httpError(400, "invalid_request")),
  },
  "compact-remote-unusable": {
    description:
      "A remote compaction in turn 1 completes and is billed but holds no compaction item; the next one, in turn 2, succeeds.",
    since: "0.144",
    settings: REMOTE,
    run: failing(say("No summary here.")),
  },
  "compact-post-turn": {
    description: "Remote auto compaction at the end of turn 1, by model_post_turn_compact_threshold_percent.",
    since: "0.160",
    settings: { provider: "openai", config: { model_post_turn_compact_threshold_percent: 6 } },
    async run(s) {
      const t = await s.start();
      await chatTurn(s, t, "Think hard about rounding.", OVERFLOW);
      await chatTurn(s, t);
    },
  },
  "compact-async": {
    description:
      "With the async_compaction feature, a remote compaction is requested in the background in turn 2 and installed in turn 3.",
    since: "0.177",
    settings: traced({
      provider: "openai",
      features: { async_compaction: true },
      config: { model_context_window: 34_000 },
    }),
    async run(s) {
      const t = await s.start();
      const compaction = [summary({ during: () => sleep(600) })];
      await chatTurn(s, t, "Think hard about rounding.", { reachTotal: 26_000 });
      await s.turn(t, "Run the tests.", [act("Running the tests", sh("sh test.sh")), say("One test fails.")], {
        compaction,
      });
      await sleep(1500);
      await chatTurn(s, t);
    },
  },
  "compact-retried": {
    description: "The first attempt at a manual local compaction is billed and dropped; the second succeeds.",
    settings: LOCAL,
    async run(s) {
      const t = await s.start();
      await chatTurn(s, t);
      await s.compact(t, [summary({ end: "drop" }), summary()]);
      await chatTurn(s, t);
    },
  },
  "new-context": {
    description: "With the feature token_budget, new context windows begin with no summary and no request.",
    since: "0.177",
    settings: { ...LOCAL, model: "gpt-5.5", features: { token_budget: true } },
    async run(s) {
      const t = await s.start();
      await toolTurn(s, t);
      await s.turn(t, "Start afresh.", [act("Starting a new window", callTool("new_context", {})), say("Fresh.")]);
      await s.turn(t, "Think hard, then run the tests.", [
        act("Thinking", sh("sh test.sh"), OVERFLOW),
        say("One fails."),
      ]);
      await s.compact(t);
      await chatTurn(s, t);
    },
  },
};
