import { expect, test } from "vitest";
import { callsIn, ESCALATED, ran, ToolTurn } from "./support.js";

test("before 0.144 only the instructions say that a guardian reviews calls", async () => {
  const text = "<permissions instructions>\n`approvals_reviewer` is `auto_review`: …";
  const file = new ToolTurn()
    .message("developer", text)
    .at(2)
    .calls("c", ESCALATED)
    .at(15)
    .result("c", ran(1))
    .finish();
  expect(await callsIn(file)).toMatchObject([{ waitedMs: 12_000, waitedForPerson: false }]);
});

test("a call has its command's exit code once that has ended", async () => {
  const turn = new ToolTurn();
  for (const status of ["exited with code 0", "exited with code 2", "running with session ID 7"])
    turn.calls("c").result("c", ran(0, `Process ${status}`));
  expect((await callsIn(turn.finish())).map(({ exitCode }) => exitCode)).toEqual([0, 2, null]);
});

test("a patch that did not apply through the shell never ran", async () => {
  const file = new ToolTurn().calls("c").result("c", "error: Failed to find expected lines in a.txt").finish();
  expect(await callsIn(file)).toMatchObject([{ outcome: "not-run" }]);
});
