// `sessions` on a home whose rollouts are all compressed, as Codex compresses older ones, beside `zstd` alone.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { homeOfManySessions } from "../homes.js";
import { alternate, COMPARISON_TITLES, comparison } from "../measure.js";

const onEachRollout = (home, ...command) => [
  "find",
  home,
  "-type",
  "f",
  "-name",
  "rollout-*",
  "-exec",
  ...command,
  "{}",
  "+",
];

export default async function compressed(bench) {
  const { built, inspect, runs, show } = bench;
  const { home } = built("compressed", (copy) => {
    const filter = (file) => fs.statSync(file).isDirectory() || /rollout-[^/]*\.jsonl$/.test(file);
    fs.cpSync(homeOfManySessions(bench), copy, { recursive: true, dereference: true, filter });
    const [find, ...args] = onEachRollout(copy, "zstd", "-q", "--rm");
    execFileSync(find, args);
  });
  const programs = [inspect("sessions", home, "--json", "--no-cache"), { command: onEachRollout(home, "zstd", "-dc") }];
  show([
    COMPARISON_TITLES,
    comparison("`sessions --no-cache`, all compressed ÷ `zstd -dc`", ...(await alternate(programs, runs))),
  ]);
}
