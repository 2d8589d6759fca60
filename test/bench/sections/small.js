// Small inputs and long tables.
import { example } from "../../support/files.js";
import { manySessions, manyTurns } from "../homes.js";
import { alternate, COMPARISON_TITLES, comparison } from "../measure.js";

export default async function small({ built, inspect, node, env, runs, show }) {
  const turns = built("turns", (home) => manyTurns(home, 4000)).home;
  const { home, result: id } = built("sessions", (folder) => manySessions(folder, 10_000));
  const byPath = inspect(example("restart"));
  const byId = { ...inspect(id), env: { ...env, CODEX_HOME: home } };
  const pairs = {
    "Table of 4,000 turns ÷ JSON": [[inspect(turns), inspect(turns, "--json")], runs],
    "Report on a small session ÷ `node -e 0`": [[byPath, node("-e", "0")], 5 * runs],
    "The same by id among 10,000 files ÷ by path": [[byId, byPath], runs],
  };
  const rows = [COMPARISON_TITLES];
  for (const [name, [programs, times]] of Object.entries(pairs))
    rows.push(comparison(name, ...(await alternate(programs, times))));
  show(rows);
}
