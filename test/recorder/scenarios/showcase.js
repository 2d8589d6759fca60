// One believable coding session with most of what makes token counts hard to follow.
import { act, patch, say, sh, subagent } from "../mock/replies.js";
import { FIX_DISCOUNT, OVERFLOW } from "./common.js";
import { SLOW } from "./delegation.js";

const safetyBuffering = { use_cases: ["cyber"], reasons: ["user_risk"], retry_model: "gpt-5.6-luna" };

export const showcase = {
  description:
    "Six turns: tools, a cache miss (turn 3), a mid-turn remote compaction (turn 4), a subagent (turn 5), safety buffering (turn 6).",
  since: "0.144",
  settings: { provider: "openai", autoCompact: true, trace: true },
  async run(s) {
    const t = await s.start();
    await s.turn(t, "Customers say discounts are too small. Find out why.", [
      act("Getting my bearings", sh("git log --oneline && ls -R")),
      act("Reading the source and running the tests", [sh("cat src/cart.sh"), sh("sh test.sh")]),
      say("`total` subtracts the discount as cents, so 10% off 1000 gives 990 instead of 900.", {
        thought: "The units do not match",
      }),
    ]);
    await s.turn(t, "Fix it.", [
      act("Applying the discount as a percentage", FIX_DISCOUNT),
      act("Checking the fix", sh("sh test.sh")),
      say("Fixed in src/cart.sh; both tests pass."),
    ]);
    await s.turn(t, "Back from lunch. Show me the totals for every discount from 0 to 100.", [
      act(
        "Tabulating",
        sh('. ./src/cart.sh; for d in $(seq 0 100); do echo "3 x 333 cents at $d% off: $(total 333 3 $d) cents"; done'),
        { cacheMiss: true },
      ),
      say("They fall steadily from 999 to 0, but fractions of a cent are always rounded down."),
    ]);
    await s.turn(t, "Work out the right rounding rule, apply it and add a test.", [
      act("Comparing rounding rules", sh("git diff"), OVERFLOW),
      act(
        "Rounding half up",
        patch(
          "*** Update File: src/cart.sh",
          "@@",
          "-  echo $(( $1 * $2 * (100 - $3) / 100 ))",
          "+  echo $(( ($1 * $2 * (100 - $3) + 50) / 100 ))",
          "*** Update File: test.sh",
          "@@",
          '+check "half a cent" "$(total 333 3 50)" 500',
          // biome-ignore lint/suspicious/noTemplateCurlyInString: this is a line of a shell script
          " exit ${failed:-0}",
        ),
      ),
      act("Running the tests", sh("sh test.sh")),
      say("Totals now round half up, with a test for it. All three tests pass."),
    ]);
    const checker = subagent("edge_cases", "Try total with a zero quantity and with a discount above 100.", [
      [
        act("Trying the edge cases", sh(". ./src/cart.sh; total 250 0 10; total 250 4 150")),
        say("A zero quantity gives 0. A discount above 100 gives a negative total.", SLOW),
      ],
    ]);
    await s.turn(t, "Have a subagent try the edge cases.", [
      act("Delegating", checker.spawn),
      act("Waiting for the report", checker.wait),
      say("One problem: a discount above 100% makes the total negative."),
    ]);
    await s.turn(t, "Is it safe to pass form input straight to total? Write the commit message too.", [
      say(
        'No: check that all three are plain numbers first.\n\nCommit message: "Apply discounts as a percentage and round half up"',
        { thought: "Considering untrusted input", safetyBuffering },
      ),
    ]);
  },
};
