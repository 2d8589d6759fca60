// Two Codex processes that have the same thread loaded and append to the same rollout.
import { setTimeout as sleep } from "node:timers/promises";
import { act, say, sh } from "../mock/replies.js";
import { chatTurn, toolTurn } from "./common.js";

/** Notes in truth.json which process ran a turn. */
export const by = async (writer, turn) => Object.assign(await turn, { writer });

/** Reply option: the response streams for this much longer. */
export const lasting = (ms) => ({ during: () => sleep(ms) });

/** Runs two turns at once. The first gets a reply option for its first response, which sets off the second and lasts `ms`. */
export async function overlap(ms, first, second) {
  let secondTurn;
  const during = () => {
    secondTurn = second();
    return sleep(ms);
  };
  await first({ during });
  await secondTurn;
}

async function twoTurnsThenSecondWriter(a) {
  const t = await a.start();
  await by("A", toolTurn(a, t));
  await by("A", chatTurn(a, t));
  return [t, await a.secondWriter(t)];
}

export const writers = {
  "stale-writer": {
    description:
      "Process A runs two turns; B resumes the thread and runs two; A, which has not seen those, runs another. No turns overlap.",
    since: "0.125",
    async run(a) {
      const [t, b] = await twoTurnsThenSecondWriter(a);
      await by("B", toolTurn(b, t, "Run the tests again."));
      await by("B", chatTurn(b, t, "Is that all?"));
      await by("A", toolTurn(a, t, "Back in the first window."));
      await b.stop();
    },
  },
  "two-writers": {
    description:
      "Process A runs two turns and B resumes the thread. Turns 3 (A) and 4 (B) overlap, turn 6 (A) lies within turn 5 (B), and A runs turn 7 alone.",
    since: "0.125",
    async run(a) {
      const [t, b] = await twoTurnsThenSecondWriter(a);
      await overlap(
        700,
        (option) =>
          by(
            "A",
            a.turn(t, "Read the source.", [
              act("Listing", sh("ls"), option),
              act("Reading", sh("sleep 1; cat src/cart.sh")),
              say("It subtracts cents."),
            ]),
          ),
        () =>
          by(
            "B",
            b.turn(t, "Run the slow tests.", [
              act("Reading the tests", sh("cat test.sh")),
              act("Running the tests", sh("sleep 1; sh test.sh")),
              act("Checking for changes", sh("git status --short"), lasting(900)),
              say("One test fails."),
            ]),
          ),
      );
      await overlap(
        100,
        (option) =>
          by(
            "B",
            b.turn(t, "Check the history.", [
              act("Reading the log", sh("sleep 0.6; git log --oneline"), option),
              act("Comparing", sh("sleep 2; git diff")),
              say("One commit."),
            ]),
          ),
        () =>
          by(
            "A",
            a.turn(t, "Read the README.", [
              act("Reading", sh("cat README.md")),
              act("Counting", sh("wc -l README.md"), lasting(700)),
              say("It has three lines."),
            ]),
          ),
      );
      await by("A", chatTurn(a, t, "Back in the first window."));
      await b.stop();
    },
  },
};
