// A real Codex daemon with a scripted model, its clients and its watchers. Use it only inside a network namespace.
import { spawn } from "node:child_process";
import { on, once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import WebSocket from "ws";
import { socketOf } from "../../support/daemon.js";
import { startMock } from "./mock.js";

export async function until(holds) {
  while (!holds()) await sleep(20);
}

function configuration(mock) {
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
  return Object.entries(settings)
    .map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`)
    .join("");
}

/** The user's own client. */
async function connect(home) {
  await until(() => fs.existsSync(socketOf(home)));
  const socket = new WebSocket("ws://localhost/", {
    perMessageDeflate: false,
    createConnection: () => net.connect(fs.realpathSync(socketOf(home))),
  });
  await once(socket, "open");
  const messages = on(socket, "message");
  async function next(matches) {
    for (;;) {
      const message = JSON.parse((await messages.next()).value[0]);
      if (message.error) throw new Error(message.error.message);
      if (matches(message)) return message.result;
    }
  }
  function call(method, params) {
    socket.send(JSON.stringify({ id: method, method, params }));
    return next(({ id }) => id === method);
  }
  await call("initialize", {
    clientInfo: { name: "test_client", version: "1.0.0" },
    capabilities: { experimentalApi: true },
  });
  socket.send(JSON.stringify({ method: "initialized" }));
  const startTurn = (threadId) => call("turn/start", { threadId, input: [{ type: "text", text: "Go on." }] });
  const turnEnded = () => next(({ method }) => method === "turn/completed");
  const turn = (threadId) => startTurn(threadId).then(turnEnded);
  return { call, startTurn, turnEnded, turn, quit: () => socket.terminate() };
}

export async function setStage({ codex, inspect, scratch, replies }) {
  const mock = await startMock(replies);
  const home = path.join(scratch, "codex");
  const env = {
    PATH: process.env.PATH,
    HOME: scratch,
    CODEX_HOME: home,
    INSPECT_STATE_DIR: path.join(scratch, "state"),
    INSPECT_CACHE_DIR: path.join(scratch, "cache"),
    MOCK_KEY: "dummy-key",
  };
  fs.mkdirSync(home);
  fs.writeFileSync(path.join(home, "config.toml"), configuration(mock));

  function startWatcher(...args) {
    const child = spawn(process.execPath, [inspect, "watch", "--attach", "--json", ...args], { env });
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) {
      child[name].on("data", (chunk) => {
        output[name] += chunk;
      });
    }
    async function stop() {
      child.kill("SIGINT");
      const [status] = await once(child, "close");
      return { ...output, status };
    }
    return { output, stop, says: (text) => until(() => output.stderr.includes(text)) };
  }
  const startDaemon = () =>
    spawn(codex, ["app-server", "--listen", "unix://"], { env, cwd: scratch, stdio: ["ignore", "ignore", "inherit"] });
  return { env, scratch, sent: mock.sent, startWatcher, startDaemon, connect: () => connect(home) };
}
