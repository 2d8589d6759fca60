import { expect, test } from "vitest";
import { parseChange } from "../../../src/analysis/savings/changes/changes.ts";
import { savingsOf } from "../../../src/analysis/savings/savings.ts";
import { ALL_TIME } from "../../../src/model/period.ts";
import { AFTER_COMPACTION, compaction, FIRST, sample } from "./support.js";

test("a small cut is not recommended for putting off a compaction until the model has read its files again", () => {
  const full = compaction(50_100, 10_000, { inForce: 50_100, highest: 50_100 }, []);
  const readAgain = sample(19_000, 12_000);
  const rest = Array.from({ length: 40 }, () => sample(19_000, 19_000));
  const steps = [FIRST, full, AFTER_COMPACTION, readAgain, sample(19_000, 19_000), ...rest];
  const thread = { relation: "root", parentModel: null, compactionStyle: "remote", steps, refetches: [] };
  const options = { period: ALL_TIME, pricer: () => null };
  const outcomes = (tries) => savingsOf([{ id: "a", threads: [thread] }], { ...options, tries }).changes;
  // The cut takes 929 tokens from each request, and the later compaction another 7,000.
  expect(outcomes([parseChange("project_doc_max_bytes=8192")])[0].share).toBeGreaterThan(0.05);
  expect(outcomes([])).toEqual([]);
});
