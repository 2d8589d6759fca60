// Turns and settings that several scenarios share.
import { act, patch, say, sh } from "../mock/replies.js";
import { AUTO_COMPACT_LIMIT } from "../workspace.js";

/** Reply option: reason long enough to push the thread over the auto-compaction limit. */
export const OVERFLOW = { reachTotal: AUTO_COMPACT_LIMIT + 500 };

export const FIX_DISCOUNT = patch(
  "*** Update File: src/cart.sh",
  "@@",
  "-  echo $(( $1 * $2 - $3 ))",
  "+  echo $(( $1 * $2 * (100 - $3) / 100 ))",
);

export const otherModel = (version) =>
  version.atLeast("0.144") ? "gpt-5.5" : version.atLeast("0.77") ? "gpt-5.2" : "o3";

/** Two requests: a tool call and an answer. */
export const toolTurn = (session, thread, text = "Run the tests.") =>
  session.turn(thread, text, [
    act("Running the tests", sh("sh test.sh")),
    say("The ten percent case is the one to watch."),
  ]);

/** One request. */
export const chatTurn = (session, thread, text = "What would you do next?", options = {}) =>
  session.turn(thread, text, [
    say("Treat the discount as a percentage.", { thought: "Weighing the options", ...options }),
  ]);
