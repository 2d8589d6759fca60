import fc from "fast-check";
import { test } from "vitest";
import { billsAddUp } from "./property.js";

test("the steps add up, no request is matched twice, and the files' order changes nothing", () =>
  fc.assert(billsAddUp, { seed: 2, numRuns: 400 }));
