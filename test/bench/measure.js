import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/**
 * Runs a program, after its `prepare` if it has one, and keeps its output if `keep` is set.
 * The environment is bare: a variable such as NODE_EXTRA_CA_CERTS can double the time that Node takes to start.
 */
export async function once({ command, env, keep, prepare }) {
  prepare?.();
  const started = performance.now();
  const script = `/usr/bin/time -f %M "$@"${keep ? "" : " >/dev/null"}`;
  const options = { env: { PATH: process.env.PATH, ...env }, maxBuffer: 2 ** 28 };
  const { stdout, stderr } = await promisify(execFile)("sh", ["-c", `exec ${script}`, "sh", ...command], options);
  return {
    seconds: (performance.now() - started) / 1000,
    megabytes: Number(stderr.trim().split("\n").at(-1)) / 1024,
    stdout,
  };
}

/** The median time and the highest peak of memory. */
export const summary = (results) => ({
  seconds: median(results.map(({ seconds }) => seconds)),
  megabytes: Math.max(...results.map(({ megabytes }) => megabytes)),
  stdout: results[0].stdout,
});

/** Runs the programs in turn, again and again, so that a busy moment falls on all of them. */
export async function alternate(programs, runs) {
  const results = programs.map(() => []);
  for (let run = 0; run < runs; run++)
    for (const [index, program] of programs.entries()) results[index].push(await once(program));
  return results.map(summary);
}

export const seconds = (result) => `${result.seconds.toFixed(result.seconds < 0.3 ? 3 : 2)} s`;
export const memory = (result) => `${Math.round(result.megabytes)} MB`;
export const ratio = (a, b) => (a.seconds / b.seconds).toFixed(2);

/** Brings a home into the page cache. Timed, it is the least that any reader in Node must do. */
export const readingAlone = ({ node }, home) => node(fileURLToPath(new URL("floor.js", import.meta.url)), home);

export const COMPARISON_TITLES = ["Comparison", "First", "Second", "Ratio", "The first's memory"];
export const comparison = (name, a, b) => [name, seconds(a), seconds(b), ratio(a, b), memory(a)];
