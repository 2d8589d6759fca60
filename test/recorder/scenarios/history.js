// Everything that copies, continues, shortens or moves a thread's history.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { findRollouts } from "../rollout-files.js";
import { CODEX_HOME } from "../sandbox.js";
import { chatTurn, toolTurn } from "./common.js";

async function forks(s) {
  const root = await s.start();
  await toolTurn(s, root);
  await chatTurn(s, root);
  const first = await s.fork(root);
  await toolTurn(s, first, "Try it one way.");
  const second = await s.fork(root);
  await chatTurn(s, second, "Try it another way.");
  await chatTurn(s, await s.fork(first), "Go further down the first way.");
  await chatTurn(s, root, "Back to the original.");
}

const tour = (historyMode, since) => ({
  description: `History mode "${historyMode}": a turn, a manual compaction, a resume, a turn, a fork with one turn.`,
  since,
  settings: { historyMode },
  async run(s) {
    const t = await s.start();
    await toolTurn(s, t);
    await s.compact(t);
    await chatTurn(s, await s.resume(t));
    await toolTurn(s, await s.fork(t));
  },
});

/** Codex compresses idle rollouts when it starts, so the files are backdated first. */
export async function compressRollouts(s) {
  await s.stop();
  const longAgo = new Date(Date.now() - 30 * 86_400_000);
  for (const file of findRollouts()) fs.utimesSync(`${CODEX_HOME}/${file}`, longAgo, longAgo);
  s.settings = { ...s.settings, features: { ...s.settings.features, local_thread_store_compression: true } };
  await s.call("thread/loaded/list", {});
  await sleep(3000);
  if (!findRollouts().some((file) => file.endsWith(".zst"))) s.unsupported("nothing was compressed");
}

export async function migrateRollouts(s) {
  await s.stop();
  const { binary, env } = s.codex();
  execFileSync(binary, ["migrate-rollouts", "--apply"], { env, stdio: "pipe" });
}

export const history = {
  resume: {
    description: "Two turns, then one turn in each of two later processes.",
    async run(s) {
      let t = await s.start();
      await toolTurn(s, t);
      await chatTurn(s, t);
      t = await s.resume(t);
      await toolTurn(s, t);
      await chatTurn(s, await s.resume(t));
    },
  },
  upgrade: {
    description: "Two turns on an older Codex, then resumed, and forked, on this one.",
    since: "0.98",
    startsOnOlder: true,
    async run(s) {
      const t = await s.start();
      await toolTurn(s, t);
      await chatTurn(s, t);
      s.upgrade();
      await toolTurn(s, await s.resume(t));
      await chatTurn(s, await s.fork(t));
    },
  },
  fork: {
    description: "Two sibling forks, a fork of the first fork, then another turn on the root.",
    since: "0.98",
    run: forks,
  },
  "fork-earlier-turn": {
    description: "A fork from after turn 1 of 2, and a fork that never runs a turn.",
    since: "0.144",
    async run(s) {
      const root = await s.start();
      const afterTurn = await toolTurn(s, root);
      await chatTurn(s, root);
      await chatTurn(s, await s.fork(root, { afterTurn }), "Take it from here.");
      await s.fork(root);
    },
  },
  "fork-ephemeral": {
    description: "A turn on an ephemeral fork, which has no file, between two turns on the root.",
    since: "0.125",
    async run(s) {
      const root = await s.start();
      await chatTurn(s, root);
      await chatTurn(s, await s.fork(root, { ephemeral: true }), "A question on the side.");
      await chatTurn(s, root, "Back to work.");
    },
  },
  rollback: {
    description: "Three turns, the last two rolled back (or reverted), a turn, a resume, a turn.",
    since: "0.98",
    async run(s) {
      const t = await s.start();
      await chatTurn(s, t);
      await toolTurn(s, t);
      await chatTurn(s, t, "Go on.");
      await s.rollBack(t, 2);
      await toolTurn(s, t, "Start over from the tests.");
      await chatTurn(s, await s.resume(t));
    },
  },
  "history-legacy": tour("legacy", "0.144"),
  "history-paginated": tour("paginated", "0.150"),
  migrated: {
    description:
      "A legacy thread and its fork are rewritten by `codex migrate-rollouts`; the root then runs another turn.",
    since: "0.150",
    settings: { historyMode: "legacy" },
    async run(s) {
      const t = await s.start();
      await toolTurn(s, t);
      await s.compact(t);
      await chatTurn(s, await s.fork(t));
      await migrateRollouts(s);
      await chatTurn(s, await s.resume(t));
    },
  },
  archived: {
    description: "Two threads; the first is named (where possible) and archived.",
    since: "0.47",
    async run(s) {
      const threadId = await s.start();
      await toolTurn(s, threadId);
      if (s.version.atLeast("0.98")) await s.call("thread/name/set", { threadId, name: "Cart discount" });
      await s.archive(threadId);
      await chatTurn(s, await s.start());
    },
  },
  compressed: {
    description: "Two threads are compressed by Codex; the second is then resumed for another turn.",
    since: "0.144",
    async run(s) {
      await toolTurn(s, await s.start());
      const t = await s.start();
      await chatTurn(s, t);
      await compressRollouts(s);
      await chatTurn(s, await s.resume(t));
    },
  },
};
