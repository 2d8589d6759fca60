import fs from "node:fs";
import { expect, test } from "vitest";
import { eventually } from "../support/cli.js";
import { Rollout } from "../support/rollout.js";
import { receiving } from "../trace/exports.js";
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

test.each([[["watch", "--export"]], [["export", "--since", "2026-01-01"]]])(
  "%j waits for a silent receiver at the first Ctrl-C, and ends at the second",
  async (command) => {
    const rollout = new Rollout().chat([100, 10], [100, 10]);
    const { launchInspect } = scene({ [`sessions/${rollout.name}`]: rollout });
    const receiver = await receiving(() => true);
    const args = [...command, "--endpoint", receiver.address, "--timeout", "3600"];
    const first = launchInspect(...args);
    await eventually(() => receiver.requests.length).toBe(1);
    const pressing = setInterval(() => first.child.kill("SIGINT"), 20);
    await first.exited.finally(() => clearInterval(pressing));
    expect(first.child.signalCode).toBe("SIGINT");

    // The first one died with the lock in its hand.
    const second = launchInspect(...args);
    await eventually(() => receiver.requests.length).toBe(2);
    second.child.kill("SIGINT");
    expect([await second.exited, second.stderr]).toEqual([1, expect.stringMatching(/interrupted|not delivered/)]);
  },
);
