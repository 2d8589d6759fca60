import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { Writable } from "node:stream";
import { expect } from "vitest";
import { run } from "../../src/cli/run.ts";
import { fileWith, ROOT } from "./files.js";

export const BIN = path.join(ROOT, "bin/inspect.js");

function capture(tty) {
  const stream = new Writable({
    write(chunk, _, done) {
      stream.text += chunk;
      done();
    },
  });
  return Object.assign(stream, { text: "" }, tty && { isTTY: true, columns: tty });
}

/** Starts a command inside the test. A last argument that is an object gives `env`, `stdin` and `tty` columns. */
export function start(...args) {
  const { env, stdin = [], tty } = typeof args.at(-1) === "object" ? args.pop() : {};
  const [stdout, stderr, interrupt] = [capture(tty), capture(), new AbortController()];
  const { CODEX_HOME, INSPECT_STATE_DIR, INSPECT_CACHE_DIR } = process.env;
  const io = {
    stdout,
    stderr,
    stdin: () => stdin,
    env: { CODEX_HOME, INSPECT_STATE_DIR, INSPECT_CACHE_DIR, INSPECT_DEBUG: "1", ...env },
    interruption: () => interrupt.signal,
  };
  const done = run(args, io).then((status) => ({ status, stdout: stdout.text, stderr: stderr.text }));
  const stop = () => {
    interrupt.abort();
    return done;
  };
  return { stdout, stderr, done, stop };
}

export const inspect = (...args) => start(...args).done;

export async function output(...args) {
  const { status, stdout, stderr } = await inspect(...args);
  expect(status, stderr).toBe(0);
  return stdout;
}

export function json(...args) {
  const options = typeof args.at(-1) === "object" ? args.pop() : {};
  return output(...args, "--json", options).then(JSON.parse);
}

/** Text without the line breaks that fit it to the screen. */
export const unwrapped = (text) => text.replace(/\s+/g, " ");

/** Runs the built command in a process of its own. */
export function exec(args, env = {}) {
  return new Promise((resolve) => {
    execFile(
      process.execPath,
      [BIN, ...args],
      { env: { ...process.env, ...env }, maxBuffer: 2 ** 28 },
      (error, stdout, stderr) => resolve({ status: error?.code ?? 0, stdout, stderr }),
    );
  });
}

/** Starts a program and gathers what it prints. */
export function launch(command, args, options) {
  const child = spawn(command, args, options);
  const running = { child, stdout: "", stderr: "", exited: once(child, "close").then(([status]) => status) };
  for (const name of ["stdout", "stderr"]) {
    child[name].on("data", (chunk) => {
      running[name] += chunk;
    });
  }
  return running;
}

export const eventually = (read) => expect.poll(read, { timeout: 30_000, interval: 25 });

/** How the work is shared depends on the number of processors, so the command is told another one. */
export const withProcessors = (count) => ({
  NODE_OPTIONS: `--require ${fileWith(`require("node:os").availableParallelism = () => ${count};`, "count.cjs")}`,
});
