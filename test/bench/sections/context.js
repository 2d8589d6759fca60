// `inspect context`: its time beside the report's, its memory, and how both grow between two compactions.
import fs from "node:fs";
import path from "node:path";
import { Rollout } from "../../support/rollout.js";
import { alternate, COMPARISON_TITLES, comparison, once, readingAlone } from "../measure.js";

/** One thread that is never compacted, so that every item stays in the context to the end. */
function uncompacted(home, turns, callsInTurn) {
  const rollout = new Rollout();
  let [input, inputs, requests] = [5000, 0, 0];
  const bill = () => {
    input += 30;
    inputs += input;
    return rollout.count([inputs, 20 * ++requests], [input, 20]);
  };
  for (let turn = 0; turn < turns; turn++) {
    rollout.turn();
    for (let call = 0; call < callsInTurn; call++) {
      rollout.call(`call_${turn}_${call}`).result(`call_${turn}_${call}`);
      bill();
    }
    rollout.answer();
    bill().end();
  }
  fs.mkdirSync(home, { recursive: true });
  fs.writeFileSync(path.join(home, rollout.name), String(rollout));
}

export default async function context(bench) {
  const { homes, built, inspect, fewerRuns, show } = bench;
  const rows = [COMPARISON_TITLES];
  const compare = async (name, ...programs) => rows.push(comparison(name, ...(await alternate(programs, fewerRuns))));
  for (const { name, large } of homes) {
    await once(readingAlone(bench, large));
    await compare(`context ÷ the report, on ${name}`, inspect("context", large, "--no-cache"), inspect(large));
  }
  const shapes = { turns: (count) => [count, 0], "requests in one turn": (count) => [1, count] };
  for (const [name, shape] of Object.entries(shapes)) {
    const [large, small] = [20_000, 2000].map(
      (count) => built(`${count} ${name}`, (home) => uncompacted(home, ...shape(count))).home,
    );
    await compare(
      `context on 20,000 ÷ 2,000 ${name}`,
      inspect("context", large, "--no-cache"),
      inspect("context", small, "--no-cache"),
    );
  }
  show(rows);
}
