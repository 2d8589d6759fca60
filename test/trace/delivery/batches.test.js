import { expect, test } from "vitest";
import { Tally } from "../../../src/trace/delivery/batches.ts";

const span = { traceId: "t", name: "n", startMs: 1, endMs: 2, attributes: {}, events: [], links: [] };
const planOf = (length) => [{ turn: null, spans: Array(length).fill(span), provisional: false }];

test("a smaller size holds from the next plan on, also for the batch that is open", async () => {
  const tally = new Tally();
  async function* plans() {
    yield planOf(520);
    tally.batchSpans = 3;
    yield planOf(7);
  }
  const sizes = [];
  for await (const batch of tally.batches(plans())) sizes.push(batch.length);
  expect(sizes).toEqual([512, 8, 3, 3, 1]);
  expect(tally.spans).toBe(527);
});
