import { expect, test } from "vitest";
import { BIN, launch } from "../support/cli.js";
import { fileWith } from "../support/files.js";
import { Rollout } from "../support/rollout.js";

test.runIf(process.platform === "linux")("a second thread fits in what ulimit -v leaves beside the first", async () => {
  const large = new Rollout().turn();
  for (let n = 1; n <= 40; n++) large.call(`c${n}`).result(`c${n}`, "x".repeat(2e6));
  const command = [process.execPath, BIN, fileWith(String(large.count([100, 10], [100, 10]).end())), "--json"];
  const running = launch("sh", ["-c", 'ulimit -v 1500000 && exec "$@"', "sh", ...command]);
  expect(await running.exited, running.stderr).toBe(0);
  expect(JSON.parse(running.stdout).usage.total).toBe(110);
});
