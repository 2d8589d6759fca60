import { describe, expect, test } from "vitest";
import { BIN, exec, inspect, launch } from "../support/cli.js";
import { example } from "../support/files.js";
import { Rollout } from "../support/rollout.js";

describe("the process", () => {
  test("reads standard input, and ends quietly on a closed pipe", async () => {
    const running = launch(process.execPath, [BIN, "-", "--json"]);
    running.child.stdout.destroy();
    running.child.stdin.end(String(new Rollout().chat([100, 10], [100, 10])));
    expect([await running.exited, running.stderr]).toEqual([0, ""]);
  });

  test("shows no stack trace", async () => {
    expect(await exec([example("missing.jsonl")])).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/^error: cannot read .*no such file or folder\n$/),
    });
  });

  test.each([
    [["--turn", "0"]],
    [["--nope"]],
    [["--json", "--format", "csv"]],
    [["explain", "--expect", "lots"]],
    [["sessions", "--since", "2026-02-30"]],
    [["sessions", "--timezone", "Mars"]],
    [["export", "--shift-to", "soon"]],
  ])("wrong usage is exit 2: %j", async (args) => {
    expect((await inspect(...args)).status).toBe(2);
  });
});
