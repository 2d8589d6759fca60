// Threads that Codex starts by itself: subagents, reviews, approval reviews and side samples.
import { setTimeout as sleep } from "node:timers/promises";
import { act, reviewedSh, say, searchTools, sh, subagent } from "../mock/replies.js";
import { chatTurn, toolTurn } from "./common.js";

export const V1 = (version) =>
  version.atLeast("0.137")
    ? { model: "gpt-5.5", searchForTools: true }
    : { features: { [version.atLeast("0.114") ? "multi_agent" : "collab"]: true } };
export const V2 = (version) => (version.atLeast("0.144") ? {} : { features: { multi_agent_v2: true } });

/** Reply option: keeps a subagent busy until its parent has begun to wait for it. */
export const SLOW = { during: () => sleep(900) };

export const FINDINGS = JSON.stringify({
  findings: [],
  overall_correctness: "patch is correct",
  overall_explanation: "Nothing to report.",
  overall_confidence_score: 0.8,
});

export const findAgentTools = (s) =>
  s.settings.searchForTools
    ? [act("Looking for the subagent tools", searchTools("spawn_agent wait_agent send_input"))]
    : [];

const delegate = (forkContext) => async (s) => {
  const tester = subagent(
    "tester",
    "Run test.sh and report the failures.",
    [
      [act("Running the tests", sh("sh test.sh")), say("The ten percent case fails.", SLOW)],
      [say("It wants 900 and gets 990.", SLOW)],
    ],
    { forkContext },
  );
  const t = await s.start();
  await toolTurn(s, t);
  await s.turn(t, "Have a subagent check that.", [
    ...findAgentTools(s),
    act("Delegating", tester.spawn),
    act("Waiting for the report", tester.wait),
    act("Asking for details", tester.followUp("Which numbers differ?")),
    act("Waiting for the details", tester.wait),
    say("Confirmed: 990 instead of 900."),
  ]);
  await sleep(1000);
  await chatTurn(s, t);
};

const fresh = "Turn 2 spawns a subagent with a fresh context, which runs two turns.";
const forked = "Turn 2 spawns a subagent that inherits its parent's context and runs two turns.";

export const delegation = {
  "subagent-v1": { description: fresh, since: "0.98", settings: V1, run: delegate(false) },
  "subagent-v1-forked": { description: forked, since: "0.114", settings: V1, run: delegate(true) },
  "subagent-v2": { description: fresh, since: "0.125", settings: V2, run: delegate(false) },
  "subagent-v2-forked": { description: forked, since: "0.125", settings: V2, run: delegate(true) },
  guardian: {
    description: "In turn 1 a command needs approval, which a reviewing model gives in a thread of its own.",
    since: "0.125",
    settings: {
      config: { approval_policy: "on-request", approvals_reviewer: "auto_review", sandbox_mode: "read-only" },
    },
    async run(s) {
      const verdict = say(
        JSON.stringify({
          risk_level: "low",
          user_authorization: "high",
          outcome: "allow",
          rationale: "The user asked for it.",
        }),
      );
      const t = await s.start();
      await s.turn(t, "Run the tests.", [
        act("Running the tests", reviewedSh("sh test.sh", [verdict])),
        say("One test fails."),
      ]);
      await chatTurn(s, t);
    },
  },
  "side-sample": {
    description: "A thread/sample request between two turns.",
    since: "0.169",
    async run(s) {
      const threadId = await s.start();
      const turn = await chatTurn(s, threadId);
      const prompt = "Suggest a title for this conversation.";
      s.ledger.expectChild(turn, "side-sample", prompt, [[say("Cart discounts")]]);
      await s.call("thread/sample", { threadId, expectedTurnId: turn.turnId, prompt });
      await chatTurn(s, threadId, "Go on.");
    },
  },
  review: {
    description: "A turn, an inline review that makes two requests, a turn.",
    since: "0.77",
    async run(s) {
      const t = await s.start();
      await toolTurn(s, t);
      await s.review(t, "Review the discount arithmetic.", [
        act("Reading the source", sh("cat src/cart.sh")),
        say(FINDINGS),
      ]);
      await chatTurn(s, t);
    },
  },
};
