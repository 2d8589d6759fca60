// A real Codex did the same work twice, the second time under a change. From the first run, the replay has to predict
// the second bill.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { json } from "../../support/cli.js";
import { RECORDINGS, ROOT, readJson } from "../../support/files.js";

const FOLDER = path.join(ROOT, "test/fixtures/twins");
const TWINS = fs.readdirSync(FOLDER).map((name) => ({ name, ...readJson(path.join(FOLDER, name, "twin.json")) }));

/** A saving may be off by a share of what was recorded, plus a share of the true saving. */
const MEASURES = [
  { of: ({ input }) => input, ofRecorded: 0.005, ofSaving: 0.03 },
  { of: ({ input, cachedInput }) => input - cachedInput, ofRecorded: 0.025, ofSaving: 0.05 },
  { of: ({ output }) => output, ofRecorded: 0.03, ofSaving: 0.3 },
];

const savings = (name, tries = []) =>
  json("savings", path.join(FOLDER, name), ...tries.flatMap((one) => ["--try", one]));

test.each(TWINS)("the second bill of $name is predicted", async ({ name, try: tries, recorded, tried }) => {
  const document = await savings(name, tries);
  expect(document.recorded).toEqual(recorded.usage);
  expect(document.tried.compactions).toBe(tried.compactions);
  for (const { of, ofRecorded, ofSaving } of MEASURES) {
    const tolerance = ofRecorded * of(recorded.usage) + ofSaving * Math.abs(of(recorded.usage) - of(tried.usage));
    expect(Math.abs(of(document.tried.usage) - of(tried.usage))).toBeLessThanOrEqual(tolerance);
  }
});

test.each(TWINS.filter(({ advice }) => advice))("for $name, the advice is: $advice", async ({ name, advice }) => {
  const { changes } = await savings(name);
  expect(changes.length > 0).toBe(advice === "some");
  for (const change of changes) expect((await savings(name, [change.try])).tried.usage).toEqual(change.usage);
});

test.each(RECORDINGS)("a change that changes nothing gives back the report's usage of $name", async ({ folder }) => {
  const { usage } = await json(folder);
  const { recorded, tried } = await json("savings", folder, "--try", "tool_output_token_limit=1000000");
  expect([recorded, tried.usage]).toEqual([usage, usage]);
});
