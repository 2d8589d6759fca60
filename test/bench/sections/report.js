// What the remarks under the report's table cost. CSV reads the same lines, and looks for nothing that stands out.
// With BENCH_BASELINE set to the bin/inspect.js of another build, the report is also compared with that build's.
import { alternate, once, ratio, readingAlone, seconds } from "../measure.js";

export default async function report(bench) {
  const { homes, inspect, node, runs, show } = bench;
  const baseline = process.env.BENCH_BASELINE;
  const rows = [["Home", "Report", "÷ the same as CSV", ...(baseline ? ["÷ the baseline's report"] : [])]];
  for (const { name, large } of homes) {
    await once(readingAlone(bench, large));
    const others = [inspect(large, "--format", "csv"), ...(baseline ? [node(baseline, large)] : [])];
    const [table, ...results] = await alternate([inspect(large), ...others], runs);
    rows.push([name, seconds(table), ...results.map((other) => ratio(table, other))]);
  }
  show(rows);
}
