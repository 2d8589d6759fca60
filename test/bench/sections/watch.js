// What a new turn costs `watch --export`, in a short thread and in long ones that were watched all along.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startReceiver } from "../../support/otlp.js";
import { Rollout } from "../../support/rollout.js";

const NEW_TURNS = 20;
const MS_A_TICK = 10;

/** The processor time that a process has used, in all its threads. */
function cpuMs(pid) {
  const fields = fs.readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
  return (Number(fields[11]) + Number(fields[12])) * MS_A_TICK;
}

async function costOfATurn({ scratch, inspect }, length) {
  const [home, state] = ["home", "state"].map((name) => path.join(scratch, `watch-${length}-${name}`));
  const rollout = new Rollout();
  const [file, capture] = [
    path.join(home, "sessions", rollout.name),
    path.join(state, "captures", `${rollout.id}.jsonl`),
  ];
  for (const one of [file, capture]) fs.mkdirSync(path.dirname(one), { recursive: true });
  fs.writeFileSync(
    capture,
    `${JSON.stringify({ format: "rollout-inspector-capture", version: 1, threadId: rollout.id })}\n`,
  );
  let turns = 0;
  function addTurn() {
    const from = rollout.time;
    turns++;
    rollout
      .turn()
      .call(`call_${turns}`)
      .result(`call_${turns}`)
      .count([turns * 5000, turns * 20], [5000, 20])
      .end();
    fs.appendFileSync(capture, `${JSON.stringify({ type: "attached", from, to: rollout.time - 1 })}\n`);
    fs.appendFileSync(file, `${rollout.lines.splice(0).join("\n")}\n`);
  }
  while (turns < length) addTurn();

  const receiver = await startReceiver();
  const { command, env } = inspect("watch", "--no-attach", "--endpoint", receiver.address);
  const child = spawn(command[0], command.slice(1), {
    env: { ...env, CODEX_HOME: home, INSPECT_STATE_DIR: state },
    stdio: "ignore",
  });
  const arrived = async () => {
    while (receiver.spans.length < 3 * turns) await sleep(10);
  };
  const addAndWait = async (count) => {
    for (let n = 0; n < count; n++) await arrived(addTurn());
  };
  await arrived();
  // The first new turn makes `watch` read the thread, once.
  await addAndWait(3);
  const before = cpuMs(child.pid);
  await addAndWait(NEW_TURNS);
  const ms = (cpuMs(child.pid) - before) / NEW_TURNS;
  child.kill("SIGINT");
  await once(child, "close");
  await receiver.close();
  return ms;
}

export default async function watching(bench) {
  const costs = [];
  for (const length of [50, 500, 5000]) costs.push([length, await costOfATurn(bench, length)]);
  bench.show([
    ["Turns in the thread", "Processor time for a new turn", "Ratio to the shortest thread"],
    ...costs.map(([length, ms]) => [length, `${ms.toFixed(0)} ms`, (ms / costs[0][1]).toFixed(1)]),
  ]);
}
