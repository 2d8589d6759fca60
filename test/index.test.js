import { expect, test } from "vitest";
import { explainSession, InspectError, planSpans, readSession } from "../src/index.ts";
import { json } from "./support/cli.js";
import { EXAMPLE } from "./support/files.js";

test("the library gives what the commands print", async () => {
  expect(await readSession(EXAMPLE)).toEqual(await json(EXAMPLE));
  expect(await explainSession(EXAMPLE, { expect: "176K" })).toEqual(await json("explain", EXAMPLE, "--expect", "176K"));
  expect(await planSpans(EXAMPLE)).toEqual((await json("trace", EXAMPLE)).spans);
  await expect(readSession("missing.jsonl")).rejects.toBeInstanceOf(InspectError);
});
