// Each command on a home, and on one a tenth its size.
import { alternate, memory, once, readingAlone } from "../measure.js";

export default async function scaling(bench) {
  const { homes, inspect, fewerRuns, show } = bench;
  const commands = {
    sessions: ["sessions", "--no-cache"],
    report: [],
    explain: ["explain", "--no-cache"],
    context: ["context", "--no-cache"],
    export: ["export", "--out", "-"],
  };
  const rows = [["Time, its ratio to a tenth's, memory", ...Object.keys(commands)]];
  for (const { name, large, small } of homes.filter((home) => home.small)) {
    const row = [name];
    for (const home of [large, small]) await once(readingAlone(bench, home));
    for (const command of Object.values(commands)) {
      const [whole, tenth] = await alternate([inspect(...command, large), inspect(...command, small)], fewerRuns);
      row.push(`${whole.seconds.toFixed(1)} s, ${(whole.seconds / tenth.seconds).toFixed(1)}×, ${memory(whole)}`);
    }
    rows.push(row);
  }
  show(rows);
}
