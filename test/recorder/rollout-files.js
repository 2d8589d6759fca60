// Finds and reads the rollout files that Codex wrote.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { CODEX_HOME } from "./sandbox.js";

export const ROLLOUT_FOLDERS = ["sessions", "archived_sessions"];

/** Paths relative to CODEX_HOME, oldest first; only those named after the thread if one is given. */
export function findRollouts(threadId = "") {
  return ROLLOUT_FOLDERS.filter((folder) => fs.existsSync(path.join(CODEX_HOME, folder)))
    .flatMap((folder) =>
      fs.readdirSync(path.join(CODEX_HOME, folder), { recursive: true }).map((name) => path.join(folder, name)),
    )
    .filter((file) => /rollout-.*\.jsonl(\.zst)?$/.test(file) && file.includes(threadId))
    .sort();
}

export function readRollout(file) {
  const fullPath = path.join(CODEX_HOME, file);
  const bytes = file.endsWith(".zst") ? execFileSync("zstd", ["-dc", fullPath]) : fs.readFileSync(fullPath);
  // Whatever follows the last newline is a line that a killed process did not finish.
  return bytes
    .toString()
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}
