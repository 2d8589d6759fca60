import { expect, test } from "vitest";
import { EXAMPLE_LINES, TURN_TOTALS, totalsOf, zstd } from "../codex/support.js";
import { BIN, launch } from "../support/cli.js";
import { fileWith, textOf } from "../support/files.js";

test.runIf(process.platform === "linux").each([
  ["plain", textOf(EXAMPLE_LINES)],
  ["compressed", zstd(textOf(EXAMPLE_LINES))],
])("a %s rollout is read where ulimit -v leaves no room for WebAssembly", async (_, content) => {
  const command = [process.execPath, BIN, fileWith(content), "--json"];
  const running = launch("sh", ["-c", 'ulimit -v 8000000 && exec "$@"', "sh", ...command]);
  expect(await running.exited, running.stderr).toBe(0);
  expect(totalsOf(JSON.parse(running.stdout))).toEqual(TURN_TOTALS);
});
