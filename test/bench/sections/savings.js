// `inspect savings` without and with its cache, on the home named `many`, or else the first.
import { installCcusage } from "../ccusage.js";
import { homeOfManySessions } from "../homes.js";
import { alternate, COMPARISON_TITLES, comparison } from "../measure.js";

export default async function savings(bench) {
  const { inspect, fewerRuns, runs, show } = bench;
  const home = homeOfManySessions(bench);
  const over = (command, ...args) => ({ ...inspect(command, home, "--since", "2020-01-01", ...args), keep: true });
  const [uncached, context] = await alternate(
    [over("savings", "--no-cache"), over("context", "--no-cache")],
    fewerRuns,
  );
  await alternate([over("savings")], 1);
  const [again, tried, ccusage] = await alternate(
    [over("savings"), over("savings", "--try", "tool_output_token_limit=3000"), installCcusage(bench)(home)],
    runs,
  );
  show([
    COMPARISON_TITLES,
    comparison("`savings --no-cache` ÷ `context --no-cache`", uncached, context),
    comparison("`savings` again ÷ ccusage", again, ccusage),
    comparison("`savings --try` after that ÷ ccusage", tried, ccusage),
  ]);
  console.log(`The output is ${again.stdout === uncached.stdout ? "" : "NOT "}the same with and without the cache.\n`);
}
