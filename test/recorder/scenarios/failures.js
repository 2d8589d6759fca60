// Requests and turns that do not end well.
import { setTimeout as sleep } from "node:timers/promises";
import { act, httpError, say, sh, streamError } from "../mock/replies.js";
import { chatTurn, toolTurn } from "./common.js";

/** Two turns that `cut` ends early: first in mid-stream, then while a tool runs after a completed response. */
async function cutTwice(s, cut, recover) {
  let t = await s.start();
  await chatTurn(s, t);
  await s.turn(t, "Explain everything.", [
    act("Listing the files", sh("ls")),
    say("To begin with", { thought: "Planning", end: "hang", during: () => cut(t) }),
  ]);
  t = await recover(t);
  await s.turn(t, "Run the slow tests.", [
    act("Running the tests", sh("sleep 5; sh test.sh"), { after: () => sleep(700).then(() => cut(t)) }),
  ]);
  await toolTurn(s, await recover(t));
}

export const failures = {
  "context-exceeded": {
    description: "The second request of turn 2 fails with context_length_exceeded; two more turns follow.",
    async run(s) {
      const t = await s.start();
      await toolTurn(s, t);
      // Early versions take this error for a passing one and retry twice.
      const errors = Array(s.version.atLeast("0.47") ? 1 : 3).fill(streamError("context_length_exceeded"));
      await s.turn(t, "Read everything.", [act("Reading the source", sh("cat src/cart.sh")), ...errors]);
      await chatTurn(s, t, "Try again.");
      await chatTurn(s, t);
    },
  },
  "stream-retry": {
    description:
      "Turn 1: HTTP 500, retried. Turns 2 and 3: a billed response loses its connection before response.completed and is retried.",
    async run(s) {
      const t = await s.start();
      await s.turn(t, "Say hello.", [httpError(500, "server_error"), say("Hello.")]);
      await s.turn(t, "Describe the project.", [
        say("A cart.", { thought: "Describing", end: "drop" }),
        say("A cart total in shell."),
      ]);
      await s.turn(t, "Run the tests.", [
        act("Listing", sh("ls")),
        act("Running the tests", sh("sh test.sh"), { end: "drop" }),
        say("One test fails."),
      ]);
    },
  },
  incomplete: {
    description: "A response in turn 2 ends with response.incomplete, which carries its usage. Some versions retry it.",
    async run(s) {
      const t = await s.start();
      await chatTurn(s, t);
      await s.turn(t, "Write a long essay.", [
        say("It was a", { thought: "Drafting", end: "incomplete" }),
        say("A short essay.", { optional: true }),
      ]);
      await chatTurn(s, t);
    },
  },
  interrupt: {
    description: "Turn 2 is interrupted in mid-stream, turn 3 while a tool runs; turn 4 completes.",
    run: (s) =>
      cutTwice(
        s,
        (t) => s.interrupt(t),
        (t) => t,
      ),
  },
  "kill-resume": {
    description:
      "The process is killed in mid-stream in turn 2 and while a tool runs in turn 3, and resumed each time.",
    run: (s) =>
      cutTwice(
        s,
        () => s.kill(),
        (t) => s.resume(t),
      ),
  },
};
