// `explain --bill` on a bill of a million rows, most of them other people's, and on a tenth of both bill and home.
import fs from "node:fs";
import path from "node:path";
import { litellmRow, OPENROUTER_HEADER, openRouterLine } from "../../bills/writers.js";
import { alternate, memory, once, ratio, seconds } from "../measure.js";

const FORMATS = {
  "OpenRouter's CSV": { open: OPENROUTER_HEADER, line: openRouterLine, close: "" },
  "LiteLLM's list": {
    open: "[",
    line: (request, index) => `${index > 0 ? "," : ""}${JSON.stringify(litellmRow(request))}`,
    close: "]",
  },
};

/** The home's requests, as those that a bill of one row lacks. */
async function requestsIn(bench, home) {
  const file = path.join(bench.scratch, "one-row.csv");
  fs.writeFileSync(file, OPENROUTER_HEADER + openRouterLine({ at: 1e12, input: 1, output: 1 }));
  const { stdout } = await once({ ...bench.inspect("explain", home, "--bill", file, "--json"), keep: true });
  return JSON.parse(stdout).bill.notOnBill.map(({ at, usage: { input, output, cachedInput } }, index) => ({
    at: Date.parse(at) - 20,
    ms: 10,
    input,
    output,
    cached: cachedInput,
    id: `ours-${index}`,
  }));
}

function writeBill(file, { open, line, close }, ours, rows) {
  const descriptor = fs.openSync(file, "w");
  let text = open;
  for (let index = 0; index < rows; index++) {
    const { at } = ours[index % ours.length];
    const other = { at: at + (index % 9973), input: 500 + (index % 200_003), output: 90_000, id: `other-${index}` };
    text += line(ours[index] ?? other, index);
    if (text.length < 2 ** 20) continue;
    fs.writeSync(descriptor, text);
    text = "";
  }
  fs.writeSync(descriptor, text + close);
  fs.closeSync(descriptor);
}

export default async function bill(bench) {
  const { homes, inspect, fewerRuns, scratch, megabytes, show } = bench;
  const { name, large, small } = homes.find((home) => home.small) ?? bench.exampleHomes[0];
  const sizes = [];
  for (const [home, rows] of [
    [large, 1000 * megabytes],
    [small, 100 * megabytes],
  ])
    sizes.push({ home, rows, ours: await requestsIn(bench, home), file: path.join(scratch, `bill-${rows}`) });
  const table = [
    [`Bill, against the home ${name}`, "Rows", "Time", "Ratio to a tenth's", "Memory", "Memory for JSON", "Matched"],
  ];
  for (const [title, format] of Object.entries(FORMATS)) {
    for (const { file, ours, rows } of sizes) writeBill(file, format, ours, rows);
    const commands = sizes.map(({ home, file }) => ["explain", home, "--bill", file]);
    const [whole, tenth] = await alternate(
      commands.map((args) => ({ ...inspect(...args), keep: true })),
      fewerRuns,
    );
    const asJson = await once(inspect(...commands[0], "--json"));
    const matched = /of\swhich\s+([\d,]+)/.exec(whole.stdout)[1].replaceAll(",", "");
    const [{ rows, ours }] = sizes;
    table.push([
      title,
      rows,
      seconds(whole),
      ratio(whole, tenth),
      memory(whole),
      memory(asJson),
      `${matched} of ${ours.length}`,
    ]);
  }
  show(table);
}
