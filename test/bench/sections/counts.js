// Homes that are large in the number of their threads, and not in bytes.
import { manySubagents, tinySessions } from "../homes.js";
import { alternate, COMPARISON_TITLES, comparison } from "../measure.js";

export default async function counts({ built, inspect, fewerRuns, show }) {
  const parentOf = (count) => built(`subagents-${count}`, (home) => manySubagents(home, count)).result;
  const { home } = built("tiny", (folder) => tinySessions(folder, 50_000));
  const sessions = (...args) => inspect("sessions", home, "--no-cache", ...args);
  const pairs = {
    "The report on 5,000 subagents ÷ on 500": [inspect(parentOf(5000)), inspect(parentOf(500))],
    "The report on a folder of 50,000 sessions, table ÷ JSON": [inspect(home), inspect(home, "--json")],
    "`sessions --no-cache` on that folder, table of all rows ÷ JSON": [sessions("--limit", "0"), sessions("--json")],
  };
  const rows = [COMPARISON_TITLES];
  for (const [name, programs] of Object.entries(pairs))
    rows.push(comparison(name, ...(await alternate(programs, fewerRuns))));
  show(rows);
}
