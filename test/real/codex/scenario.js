// Runs inside new network and process namespaces: a real Codex, its mock, two watchers and a receiver. Prints what happened.
import { execFileSync, spawn } from "node:child_process";
import { on, once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import WebSocket from "ws";
import { socketOf } from "../../support/daemon.js";
import { startReceiver } from "../../support/otlp.js";
import { startMock } from "./mock.js";

const { codex, inspect, scratch, turns } = JSON.parse(process.argv[2]);

execFileSync("ip", ["link", "set", "lo", "up"]);
if (Object.keys(os.networkInterfaces()).some((name) => name !== "lo")) throw new Error("the network is not isolated");

const [mock, receiver] = [await startMock(turns.flat()), await startReceiver()];
const home = path.join(scratch, "codex");
const env = {
  PATH: process.env.PATH,
  HOME: scratch,
  CODEX_HOME: home,
  INSPECT_STATE_DIR: path.join(scratch, "state"),
  MOCK_KEY: "dummy-key",
};
const settings = {
  model: "gpt-5.5",
  model_provider: "mock",
  approval_policy: "never",
  sandbox_mode: "danger-full-access",
  check_for_update_on_startup: false,
  chatgpt_base_url: `${mock.url}/backend-api`,
  "analytics.enabled": false,
  "features.plugins": false,
  "features.apps": false,
  "features.shell_snapshot": false,
  "model_providers.mock.name": "Mock",
  "model_providers.mock.base_url": `${mock.url}/v1`,
  "model_providers.mock.env_key": "MOCK_KEY",
};
fs.mkdirSync(home);
fs.writeFileSync(
  path.join(home, "config.toml"),
  Object.entries(settings)
    .map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`)
    .join(""),
);

async function until(holds) {
  while (!holds()) await sleep(20);
}

function startWatcher(...args) {
  const child = spawn(process.execPath, [inspect, "watch", "--json", ...args], { env });
  const watcher = { child, stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].on("data", (chunk) => {
      watcher[name] += chunk;
    });
  }
  return watcher;
}

// The watchers start first, so they have to find a daemon that comes later.
const watchers = [startWatcher("--export", "--endpoint", receiver.address), startWatcher()];
await until(() => watchers.every(({ stderr }) => stderr.includes("not being captured")));
spawn(codex, ["app-server", "--listen", "unix://"], { env, cwd: scratch, stdio: ["ignore", "ignore", "inherit"] });
await until(() => watchers.every(({ stderr }) => stderr.includes("Attached")));

const client = new WebSocket("ws://localhost/", {
  perMessageDeflate: false,
  createConnection: () => net.connect(fs.realpathSync(socketOf(home))),
});
await once(client, "open");
const messages = on(client, "message");
async function next(matches) {
  for (;;) {
    const message = JSON.parse((await messages.next()).value[0]);
    if (message.error) throw new Error(message.error.message);
    if (matches(message)) return message.result;
  }
}
function call(method, params) {
  client.send(JSON.stringify({ id: method, method, params }));
  return next(({ id }) => id === method);
}

await call("initialize", { clientInfo: { name: "test_client", version: "1.0.0" } });
client.send(JSON.stringify({ method: "initialized" }));
const { thread } = await call("thread/start", { cwd: scratch });
for (const _ of turns) {
  await call("turn/start", { threadId: thread.id, input: [{ type: "text", text: "Go on." }] });
  await next(({ method }) => method === "turn/completed");
}
await until(() => watchers.every(({ stdout }) => stdout.match(/"type":"turn"/g)?.length === turns.length));
for (const watcher of watchers) {
  watcher.child.kill("SIGINT");
  [watcher.status] = await once(watcher.child, "close");
}

const result = {
  env,
  sent: mock.sent,
  spans: receiver.spans,
  watchers: watchers.map(({ child: _, ...watcher }) => watcher),
};
fs.writeFileSync(path.join(scratch, "result.json"), JSON.stringify(result));
// This is the namespace's first process, so Codex ends with it.
process.exit(0);
