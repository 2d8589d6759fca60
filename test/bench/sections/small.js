// Small inputs and long tables.
import { example as exampleNamed } from "../../support/files.js";
import { manySessions, manyTurns } from "../homes.js";
import { alternate, ratio } from "../measure.js";

export default async function small({ built, inspect, node, env, runs, show }) {
  const turns = built("turns", (home) => manyTurns(home, 4000)).home;
  const { home, result: id } = built("sessions", (folder) => manySessions(folder, 10_000));
  const example = inspect(exampleNamed("restart"));
  const pairs = {
    "Table of 4,000 turns ÷ JSON": [inspect(turns), inspect(turns, "--json"), runs],
    "Table of 10,000 sessions ÷ JSON": [
      inspect("sessions", home, "--limit", "0"),
      inspect("sessions", home, "--json"),
      runs,
    ],
    "Report on a small session ÷ `node -e 0`": [example, node("-e", "0"), 5 * runs],
    "The same by id among 10,000 files ÷ by path": [
      { ...inspect(id), env: { ...env, CODEX_HOME: home } },
      example,
      runs,
    ],
  };
  const rows = [["Comparison", "First", "Second", "Ratio"]];
  for (const [name, [first, second, times]] of Object.entries(pairs)) {
    const [a, b] = await alternate([first, second], times);
    rows.push([name, `${a.seconds.toFixed(3)} s`, `${b.seconds.toFixed(3)} s`, ratio(a, b)]);
  }
  show(rows);
}
