// Writes a finished case: Codex's files as they are, and truth.json from the ledger.
import fs from "node:fs";
import path from "node:path";
import { findRollouts, ROLLOUT_FOLDERS, readRollout } from "./rollout-files.js";
import { CODEX_HOME, TRACES } from "./sandbox.js";

function* objectsIn(value) {
  if (value === null || typeof value !== "object") return;
  yield value;
  for (const child of Object.values(value)) yield* objectsIn(child);
}

/** The one question put to the rollouts: do these billed numbers stand anywhere in them? */
function recordedTest() {
  const objects = [...objectsIn(findRollouts().map(readRollout))];
  return (usage) =>
    usage !== null &&
    objects.some(
      (object) =>
        object.input_tokens === usage.input &&
        object.cached_input_tokens === usage.cachedInput &&
        object.output_tokens === usage.output &&
        object.reasoning_output_tokens === usage.reasoningOutput,
    );
}

function positionOf({ threadId, turnIndex, trigger, requests: own }, requests, settings) {
  if (trigger === "manual") return "standalone";
  if (settings.features?.async_compaction) return "background";
  const samples = requests.filter(
    (r) => r.threadId === threadId && r.turnIndex === turnIndex && r.purpose === "sample",
  );
  if (!samples.some(({ n }) => n < own[0])) return "pre-turn";
  return samples.some(({ n }) => n > own[0]) ? "mid-turn" : "end-of-turn";
}

function buildTruth({ ledger, settings, version, olderVersion }, about) {
  const isRecorded = recordedTest();
  const turnIdOf = ({ threadId, turnIndex }) => ledger.turnsOf(threadId)[turnIndex - 1].turnId;
  return {
    codexVersion: version.text,
    ...(olderVersion && { olderCodexVersion: olderVersion.text }),
    ...about,
    requests: ledger.requests.map((request) => ({
      ...request,
      turnId: request.turnId ?? turnIdOf(request),
      recorded: isRecorded(request.usage),
    })),
    compactions: ledger.compactions.map((compaction) => ({
      ...compaction,
      position: positionOf(compaction, ledger.requests, settings),
    })),
    turns: ledger.turns.map(({ script, status = null, ...turn }) => ({ ...turn, status })),
    threads: ledger.threads.map((thread) => {
      const files = findRollouts(thread.id);
      return { ...thread, file: files.at(-1) ?? null, files };
    }),
  };
}

export function writeCase(out, session, about) {
  for (const name of ["home", "bundle", "app-server.jsonl"])
    fs.rmSync(path.join(out, name), { recursive: true, force: true });
  const copy = (from, to) => fs.existsSync(from) && fs.cpSync(from, path.join(out, to), { recursive: true });
  for (const name of [...ROLLOUT_FOLDERS, "session_index.jsonl"])
    copy(path.join(CODEX_HOME, name), path.join("home", name));
  copy(TRACES, "bundle");
  if (session.transcript.length > 0)
    fs.writeFileSync(path.join(out, "app-server.jsonl"), `${session.transcript.join("\n")}\n`);
  fs.writeFileSync(path.join(out, "truth.json"), `${JSON.stringify(buildTruth(session, about), null, 1)}\n`);
}
