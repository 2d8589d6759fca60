// The commands over a period with their cache, on the home named `many`, or else the first.
import fs from "node:fs";
import path from "node:path";
import { add } from "../../support/files.js";
import { Rollout } from "../../support/rollout.js";
import { installCcusage } from "../ccusage.js";
import { homeOfManySessions } from "../homes.js";
import { alternate, COMPARISON_TITLES, comparison, once } from "../measure.js";

/** A given home is never written to, so the thread that grows lies in a second folder. Both share one cache file. */
function growingThread(folder) {
  const thread = new Rollout();
  let turns = 0;
  fs.mkdirSync(folder);
  return () => {
    turns++;
    fs.writeFileSync(path.join(folder, thread.name), String(thread.chat([turns * 100, 0], [100, 0])));
  };
}

export default async function cache(bench) {
  const { env, inspect, runs, scratch, show } = bench;
  const home = homeOfManySessions(bench);
  const sessions = (...args) => ({ ...inspect("sessions", home, ...args, "--json"), keep: true });
  const [live, emptyCache] = ["live", "empty-cache"].map((name) => path.join(scratch, name));
  const programs = [
    sessions(),
    { ...sessions(live), prepare: growingThread(live) },
    {
      ...sessions(),
      env: { ...env, INSPECT_CACHE_DIR: emptyCache },
      prepare: () => fs.rmSync(emptyCache, { recursive: true, force: true }),
    },
    sessions("--no-cache"),
    installCcusage(bench)(home),
  ];
  await alternate(programs, 1);
  const [again, grown, first, uncached, ccusage] = await alternate(programs, runs);
  const others = [];
  for (const args of [
    ["sessions", "--by", "day"],
    ["limits"],
    ...["context", "explain", "savings"].map((name) => [name, "--since", "2020-01-01"]),
  ]) {
    await once(inspect(...args, home));
    const results = await alternate([inspect(...args, home), programs.at(-1)], runs);
    others.push(comparison(`\`${args.slice(0, args[1] === "--by" ? 3 : 2).join(" ")}\` again ÷ ccusage`, ...results));
  }
  show([
    COMPARISON_TITLES,
    comparison("`sessions` again, nothing changed ÷ ccusage", again, ccusage),
    comparison("The same after one small thread grew ÷ ccusage", grown, ccusage),
    comparison("The first run, which fills the cache ÷ `--no-cache`", first, uncached),
    ...others,
  ]);
  const sizes = fs.readdirSync(emptyCache).map((file) => fs.statSync(path.join(emptyCache, file)).size);
  const same = again.stdout === uncached.stdout && first.stdout === uncached.stdout;
  const megabytes = (add(sizes) / 1e6).toFixed(1);
  console.log(
    `The cache of \`sessions\` takes ${megabytes} MB. The output is ${same ? "" : "NOT "}the same with and without it.\n`,
  );
}
