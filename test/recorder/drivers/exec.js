// Runs `codex exec`: one process per turn.
import { CodexProcess } from "./process.js";

export async function execTurn(codex, text, resumeId) {
  const run = new CodexProcess(codex, ["exec", ...(resumeId ? ["resume", resumeId] : []), text]);
  run.child.stdin.end();
  const [code] = await run.exited;
  return { status: code === 0 ? "completed" : "failed" };
}
