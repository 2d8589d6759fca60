// `sessions` without its cache, beside ccusage.
import { installCcusage } from "../ccusage.js";
import { alternate, memory, ratio, readingAlone, seconds } from "../measure.js";

export default async function sessions(bench) {
  const { homes, exampleHomes, hasGivenHomes, inspect, runs, show } = bench;
  const ccusage = installCcusage(bench);
  // One thread of many short turns is the hardest case, so it is measured whatever homes are given.
  const hardest = hasGivenHomes ? exampleHomes.filter(({ name }) => name === "long") : [];
  const rows = [
    ["Home", "sessions --no-cache", "ccusage", "Ratio", "Reading alone", "Our memory", "Its memory", "Same total"],
  ];
  for (const home of [...homes, ...hardest]) {
    const programs = [
      { ...inspect("sessions", home.large, "--json", "--no-cache"), keep: true },
      ccusage(home.large),
      readingAlone(bench, home.large),
    ];
    await alternate(programs, 1);
    const [ours, theirs, floor] = await alternate(programs, runs);
    const same = JSON.parse(ours.stdout).usage.total === JSON.parse(theirs.stdout).totals.totalTokens;
    rows.push([
      hardest.includes(home) ? `${home.name}, from the example` : home.name,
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
