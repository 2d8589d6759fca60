// Asks the real ccusage whether it still counts as `inspect explain` works out.
import fs from "node:fs";
import path from "node:path";
import { CCUSAGE_HOMES } from "../../analysis/explain/ccusage-homes.js";
import { installCcusage } from "../ccusage.js";
import { once } from "../measure.js";

export default async function ccusageRules(bench) {
  const ccusage = installCcusage(bench);
  const rows = [["Rule", "ccusage", "explain", "Same"]];
  for (const [index, { rule, files }] of CCUSAGE_HOMES.entries()) {
    const { home } = bench.built(`ccusage-${index}`, (folder) => {
      fs.mkdirSync(path.join(folder, "sessions"), { recursive: true });
      for (const [name, content] of Object.entries(files)) fs.writeFileSync(path.join(folder, name), content);
    });
    const bySession = ccusage(home);
    const daily = { ...bySession, command: bySession.command.map((word) => (word === "session" ? "daily" : word)) };
    const explain = { ...bench.inspect("explain", home, "--since", "2020-01-01", "--json"), keep: true };
    const theirs = JSON.parse((await once(daily)).stdout).totals.totalTokens;
    const { ways } = JSON.parse((await once(explain)).stdout).period;
    const ours = ways.find(({ figure }) => figure.name === "ccusage").figure.value;
    rows.push([rule, String(theirs), String(ours), theirs === ours ? "yes" : "NO"]);
  }
  bench.show(rows);
}
