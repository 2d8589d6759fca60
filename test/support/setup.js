import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import fc from "fast-check";
import { afterAll } from "vitest";

// No test may reach the real Codex home, the real state or cache folder, or a real receiver.
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "inspect-"));
for (const name of Object.keys(process.env)) if (/^OTEL_|^(https?|all|no)_proxy$/i.test(name)) delete process.env[name];
Object.assign(process.env, {
  TZ: "UTC",
  TEST_SCRATCH: scratch,
  CODEX_HOME: path.join(scratch, "no-home"),
  INSPECT_STATE_DIR: path.join(scratch, "no-state"),
  INSPECT_CACHE_DIR: path.join(scratch, "cache"),
});
fc.configureGlobal({ seed: 1, numRuns: 40 });
afterAll(() => fs.rmSync(scratch, { recursive: true, force: true }));
