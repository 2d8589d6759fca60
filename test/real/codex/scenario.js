// Plays one scenario inside new network and process namespaces, and writes down what happened.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startReceiver } from "../../support/otlp.js";
import { setStage, until } from "./stage.js";

const scenarios = {
  /** The watchers start first, so they have to find a daemon that comes later. */
  async notices({ scratch, startWatcher, startDaemon, connect }, { turns }) {
    const receiver = await startReceiver();
    const watchers = [startWatcher("--export", "--endpoint", receiver.address), startWatcher()];
    for (const watcher of watchers) await watcher.says("not being captured");
    startDaemon();
    for (const watcher of watchers) await watcher.says("Attached");
    const client = await connect();
    const { thread } = await client.call("thread/start", { cwd: scratch });
    for (let turn = 0; turn < turns; turn++) await client.turn(thread.id);
    await until(() => watchers.every(({ output }) => output.stdout.match(/"type":"turn"/g)?.length === turns));
    return { watchers: await Promise.all(watchers.map(({ stop }) => stop())), spans: receiver.spans };
  },

  /** What `codex resume --last -s read-only -a on-request` does, after a turn that was watched. */
  async sandbox({ scratch, startWatcher, startDaemon, connect }) {
    startDaemon();
    const first = await connect();
    await startWatcher().says("Attached");
    const { thread } = await first.call("thread/start", { cwd: scratch });
    await first.turn(thread.id);
    first.quit();
    await sleep(500);
    const second = await connect();
    await second.call("thread/resume", { threadId: thread.id, sandbox: "read-only", approvalPolicy: "on-request" });
    await second.turn(thread.id);
    return { rollout: fs.readFileSync(thread.path, "utf8") };
  },

  /** An interrupt leaves the thread idle and its goal active. The user's own resume then shows that the goal is live. */
  async goal({ scratch, sent, startWatcher, startDaemon, connect }) {
    startDaemon();
    const client = await connect();
    const threadId = (await client.call("thread/start", { cwd: scratch })).thread.id;
    const { turn } = await client.startTurn(threadId);
    await until(() => sent.length === 1);
    await client.call("thread/goal/set", { threadId, objective: "Fix the cart." });
    await client.call("turn/interrupt", { threadId, turnId: turn.id });
    await sleep(500);
    await startWatcher().says("Attached");
    await sleep(2000);
    const requestsWhileWatched = sent.length - 1;
    await (await connect()).call("thread/resume", { threadId });
    await until(() => sent.length > 1);
    return { requestsWhileWatched };
  },
};

execFileSync("ip", ["link", "set", "lo", "up"]);
if (Object.keys(os.networkInterfaces()).some((name) => name !== "lo")) throw new Error("the network is not isolated");

const setup = JSON.parse(process.argv[2]);
const stage = await setStage(setup);
const result = await scenarios[setup.scenario](stage, setup);
fs.writeFileSync(
  path.join(setup.scratch, "result.json"),
  JSON.stringify({ ...result, env: stage.env, sent: stage.sent }),
);
// This is the namespace's first process, so Codex ends with it.
process.exit(0);
