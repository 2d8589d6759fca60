// Ordinary turns, and odd usage reports on otherwise ordinary turns.
import { setTimeout as sleep } from "node:timers/promises";
import { act, say, sh } from "../mock/replies.js";
import { chatTurn, FIX_DISCOUNT, otherModel, toolTurn } from "./common.js";

async function basic(s) {
  const t = await s.start();
  await s.turn(t, "What is in this project?", [
    act("Listing the files", sh("ls")),
    act("Reading the source and the tests", [sh("cat src/cart.sh"), sh("cat test.sh")]),
    say("A cart total in shell, with two tests."),
  ]);
  await s.turn(t, "Print a long price list.", [
    act("Printing the list", sh("seq -f 'item %g costs 250 cents' 2200")),
    say("The list has 2200 items.", { cacheMiss: true }),
  ]);
  await s.turn(t, "Fix the discount.", [
    act("The discount is a percentage", FIX_DISCOUNT),
    act("Checking the fix", sh("sh test.sh")),
    say("Fixed; both tests pass.", { thought: "Wrapping up" }),
  ]);
}

export const turns = {
  basic: {
    description:
      "Three turns: shell calls, two calls in parallel, a truncated 56 kB output, a cache miss, reasoning and a patch.",
    run: basic,
  },
  "basic-direct-tools": {
    description:
      "The basic scenario on a model that calls tools directly, where the default model calls them from scripts.",
    since: "0.144",
    settings: { model: "gpt-5.5" },
    run: basic,
  },
  exec: {
    description: "One `codex exec` run, then `codex exec resume` where that exists.",
    async run(s) {
      const t = await s.exec(null, "Run the tests.", [
        act("Running the tests", sh("sh test.sh")),
        say("One test fails."),
      ]);
      if (s.version.atLeast("0.40"))
        await s.exec(t, "Fix it.", [act("Patching the total", FIX_DISCOUNT), say("Fixed.")]);
    },
  },
  "model-switch": {
    description: "Three turns; the model changes before the second.",
    async run(s) {
      const t = await s.start();
      await toolTurn(s, t);
      await s.turn(
        t,
        "Give me a second opinion.",
        [act("Reading the source", sh("cat src/cart.sh")), say("I agree.")],
        { model: otherModel(s.version) },
      );
      await chatTurn(s, t);
    },
  },
  steer: {
    description: "A second user message arrives while a tool runs (turn 1) and while a response streams (turn 2).",
    async run(s) {
      if (s.version.atLeast("0.63") && !s.version.atLeast("0.114")) s.unsupported("no turn/steer");
      const t = await s.start();
      const after = () => sleep(300).then(() => s.steer(t, "Also mention the README."));
      await s.turn(t, "Run the slow tests.", [
        act("Running the tests", sh("sleep 1.5; sh test.sh"), { after }),
        say("One failure; the README is fine."),
      ]);
      const during = () => s.steer(t, "Keep it to one line.").then(() => sleep(300));
      await s.turn(t, "Explain the failure.", [
        say("The discount is taken as cents.", { thought: "Explaining", during }),
        say("Cents, not percent.", { optional: true }),
      ]);
      await chatTurn(s, t);
    },
  },
  "identical-usage": {
    description: "Requests 1 and 2 (one turn) are billed identical numbers, and so are requests 3 and 4 (two turns).",
    async run(s) {
      const t = await s.start();
      await s.turn(t, "Run the tests twice.", [
        act("First run", sh("sh test.sh")),
        act("Second run", sh("sh test.sh"), { sameUsage: true }),
        say("Same result."),
      ]);
      await s.turn(t, "Say that again.", [say("Same result.", { sameUsage: true })]);
      await chatTurn(s, t);
    },
  },
  "no-usage": {
    description: "The provider completes every response without a usage object.",
    async run(s) {
      const t = await s.start();
      await s.turn(t, "Run the tests.", [
        act("Running the tests", sh("sh test.sh"), { omitUsage: true }),
        say("One fails.", { omitUsage: true }),
      ]);
      await chatTurn(s, t, "Why?", { omitUsage: true });
    },
  },
  "partial-usage": {
    description: "Requests 2 and 4 complete without a usage object; the others have one.",
    async run(s) {
      const t = await s.start();
      await s.turn(t, "Run the tests.", [
        act("Listing", sh("ls")),
        act("Running the tests", sh("sh test.sh"), { omitUsage: true }),
        say("One fails."),
      ]);
      await chatTurn(s, t, "Why?", { omitUsage: true });
      await chatTurn(s, t);
    },
  },
  realtime: {
    description: "A realtime session is opened after turn 1 and closed after turn 2. It bills nothing itself.",
    since: "0.125",
    settings: (version) => ({ features: version.atLeast("0.160") ? {} : { realtime_conversation: true } }),
    async run(s) {
      const threadId = await s.start();
      await chatTurn(s, threadId);
      await s.call("thread/realtime/start", { threadId, outputModality: "audio", prompt: "Be brief." });
      await sleep(1000);
      await toolTurn(s, threadId);
      await s.call("thread/realtime/stop", { threadId });
      await sleep(500);
      await chatTurn(s, threadId);
    },
  },
};
