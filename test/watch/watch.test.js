import fs from "node:fs";
import { expect, test } from "vitest";
import { eventually } from "../support/cli.js";
import { Rollout } from "../support/rollout.js";
import { added, scene } from "./scene.js";

test("Ctrl-C prints what has ended, exits cleanly, and leaves the home as it was", async () => {
  const rollout = new Rollout();
  const { env, append, launchWatch } = scene({ [`sessions/${rollout.name}`]: rollout });
  const running = launchWatch();
  await eventually(() => running.stderr).toContain("being captured");
  append(
    `sessions/${rollout.name}`,
    added(rollout, (one) => one.chat([100, 10], [100, 10])),
  );
  running.child.kill("SIGINT");
  expect(await running.exited).toBe(0);
  expect(running.stdout).toMatch(/^10:00:07 0000000a +1 +1 +0% +10 +110 100% {2}Go on\.$/m);
  expect(fs.readdirSync(env.CODEX_HOME)).toEqual(["sessions"]);
});
