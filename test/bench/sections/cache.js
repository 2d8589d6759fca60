// `sessions` with its cache, on the home named `many`, or else the first.
import fs from "node:fs";
import path from "node:path";
import { Rollout } from "../../support/rollout.js";
import { installCcusage } from "../ccusage.js";
import { homeOfManySessions } from "../homes.js";
import { alternate, COMPARISON_TITLES, comparison } from "../measure.js";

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
  show([
    COMPARISON_TITLES,
    comparison("`sessions` again, nothing changed ÷ ccusage", again, ccusage),
    comparison("The same after one small thread grew ÷ ccusage", grown, ccusage),
    comparison("The first run, which fills the cache ÷ `--no-cache`", first, uncached),
  ]);
  const [file] = fs.readdirSync(emptyCache);
  const same = again.stdout === uncached.stdout && first.stdout === uncached.stdout;
  const megabytes = (fs.statSync(path.join(emptyCache, file)).size / 1e6).toFixed(1);
  console.log(`The cache takes ${megabytes} MB. The output is ${same ? "" : "NOT "}the same with and without it.\n`);
}
