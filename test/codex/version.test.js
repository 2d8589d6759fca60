import { expect, test } from "vitest";
import { minorVersion, NEWEST_TESTED, traitsOf } from "../../src/codex/version.ts";
import { RECORDINGS } from "../support/files.js";

test("the newest tested version is that of the newest recording", () => {
  expect(Math.max(...RECORDINGS.map(({ name }) => minorVersion(name) ?? 0))).toBe(minorVersion(NEWEST_TESTED));
});

test.each([
  [`${NEWEST_TESTED}.99`, null],
  ["0.98.0", null],
  ["0.0.0", null],
  [null, null],
  ["0.9999.0-alpha.1", NEWEST_TESTED],
  ["9.0.0", NEWEST_TESTED],
])("%s is newer than the tested %s", (version, tested) => {
  expect(traitsOf(version).newerThanTested).toBe(tested);
});

test.each([
  [
    "0.47.0",
    { leavesOutReasoning: true, roundsDown: true, windowShare: 1, statusUsesRawWindow: false, observed: true },
  ],
  ["0.58.0", { leavesOutReasoning: true, windowShare: 0.95, observed: false }],
  ["0.77.0", { leavesOutReasoning: false, roundsDown: false, statusUsesRawWindow: true, observed: true }],
  ["0.98.0", { leavesOutReasoning: false, statusUsesRawWindow: false, observed: true }],
  [null, { leavesOutReasoning: false, statusUsesRawWindow: false }],
])("the screen of %s", (version, screen) => {
  expect(traitsOf(version).screen).toMatchObject(screen);
});
