// `sessions` beside ccusage.
import { installCcusage } from "../ccusage.js";
import { alternate, memory, ratio, readingAlone, seconds } from "../measure.js";

export default async function sessions(bench) {
  const { homes, inspect, runs, show } = bench;
  const ccusage = installCcusage(bench);
  const rows = [["Home", "sessions", "ccusage", "Ratio", "Reading alone", "Our memory", "Its memory", "Same total"]];
  for (const { name, large } of homes) {
    const programs = [
      { ...inspect("sessions", large, "--json"), keep: true },
      ccusage(large),
      readingAlone(bench, large),
    ];
    await alternate(programs, 1);
    const [ours, theirs, floor] = await alternate(programs, runs);
    const same = JSON.parse(ours.stdout).usage.total === JSON.parse(theirs.stdout).totals.totalTokens;
    rows.push([
      name,
      seconds(ours),
      seconds(theirs),
      ratio(ours, theirs),
      seconds(floor),
      memory(ours),
      memory(theirs),
      same ? "yes" : "no",
    ]);
  }
  show(rows);
}
