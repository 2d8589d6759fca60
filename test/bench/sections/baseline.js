// Each command beside the same command of the commit that `--baseline` names.
import path from "node:path";
import { example } from "../../support/files.js";
import { homeOfManySessions, manyTurns } from "../homes.js";
import { alternate, COMPARISON_TITLES, comparison, once, readingAlone } from "../measure.js";

export default async function baseline(bench) {
  const { homes, inspect, built, runs, fewerRuns, show } = bench;
  if (!bench.baseline) return console.log("Give --baseline COMMIT to compare with another build.\n");
  const rows = [COMPARISON_TITLES];
  // Only newer builds have a cache for `context` and `explain`, and so the flag.
  async function compare(name, args, times, ownFlags = []) {
    rows.push(comparison(name, ...(await alternate([inspect(...args, ...ownFlags), bench.baseline(...args)], times))));
  }
  await compare("The report on a small session", [example("restart")], 5 * runs);
  const { home: turns } = built("turns", (home) => manyTurns(home, 4000));
  await compare("A table of 4,000 turns", [turns], runs);
  await compare("Their page", [turns, "--html", path.join(bench.scratch, "page.html")], fewerRuns);

  const many = homeOfManySessions(bench);
  for (const flags of [[], ["--by", "day"]]) {
    const args = ["sessions", many, ...flags];
    await alternate([inspect(...args), bench.baseline(...args)], 1);
    await compare(`\`${["sessions", ...flags].join(" ")}\` again`, args, runs);
  }
  for (const command of ["context", "explain"])
    await compare(`\`${command} --since\`, no cache`, [command, many, "--since", "2020-01-01"], fewerRuns, [
      "--no-cache",
    ]);

  for (const { name, large } of homes) {
    await once(readingAlone(bench, large));
    await compare(`\`sessions --no-cache\` on ${name}`, ["sessions", large, "--json", "--no-cache"], fewerRuns);
    await compare(`The report on ${name}`, [large], fewerRuns);
    await compare(`\`export --out -\` on ${name}`, ["export", large, "--out", "-"], fewerRuns);
    if (large === many) continue;
    for (const command of ["context", "explain"])
      await compare(`\`${command}\` on ${name}`, [command, large], fewerRuns, ["--no-cache"]);
  }
  show(rows);
}
