import path from "node:path";
import { expect, test } from "vitest";
import { selectorOf, selectorWords } from "../../src/cli/selector.ts";
import { inspect, output } from "../support/cli.js";
import { EXAMPLE } from "../support/files.js";

// 00:30 on Tuesday 31 March in Paris, two days after the clocks went forward.
const NOW = Date.parse("2026-03-30T22:30:00Z");

test.each([
  ["today", "2026-03-30T22:00Z", "2026-03-31T22:00Z"],
  ["yesterday", "2026-03-29T22:00Z", "2026-03-30T22:00Z"],
  ["2d", "2026-03-28T23:00Z", "2026-03-29T22:00Z"],
  ["1w", "2026-03-23T23:00Z", "2026-03-24T23:00Z"],
  ["2026-03-02", "2026-03-01T23:00Z", "2026-03-02T23:00Z"],
  ["20260302", "2026-03-01T23:00Z", "2026-03-02T23:00Z"],
  ["2026-03", "2026-02-28T23:00Z", "2026-03-31T22:00Z"],
  ["2025-12", "2025-11-30T23:00Z", "2025-12-31T23:00Z"],
  ["5h", "2026-03-30T17:30Z"],
  ["90m", "2026-03-30T21:00Z"],
  ["now", "2026-03-30T22:30Z"],
  ["0:15", "2026-03-30T22:15Z"],
  ["2026-03-02 14:30", "2026-03-02T13:30Z"],
  ["2026-03-02T14:30:05.250Z", "2026-03-02T14:30:05.250Z"],
  ["2026-03-02T14:30-05:00", "2026-03-02T19:30Z"],
])("%s in Paris", (bound, since, until = since) => {
  const periodOf = (flags) => selectorOf({ timezone: "Europe/Paris", ...flags }, NOW).period;
  expect(periodOf({ since: bound })).toEqual({ from: Date.parse(since), to: Number.POSITIVE_INFINITY });
  expect(periodOf({ until: bound })).toEqual({ from: Number.NEGATIVE_INFINITY, to: Date.parse(until) });
});

test.each([
  [["--since", "2026-02-30"], "--since takes a day"],
  [["--since", "2026-13"], "--since takes a day"],
  [["--until", "25:00"], "--until takes a day"],
  [["--until", "2026-03-02T10:00+99:00"], "--until takes a day"],
  [["--since", "tuesday"], "--since takes a day"],
  [["--since", "5"], "--since takes a day"],
  [["--since", "2026-03-03", "--until", "2026-03-02"], "is after --until"],
  [["--timezone", "Paris"], "--timezone takes a name"],
  [["--grep", ""], "--grep needs some text"],
])("%j is wrong usage", async (args, message) => {
  expect(await inspect("sessions", ...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});

test("--project . is the folder that the user is in", () => {
  expect(selectorOf({ project: "." }).project).toBe(process.cwd() + path.sep);
  expect(selectorOf({ project: ".config" }).project).toBe(".config");
});

test("a hint repeats the selection as a shell needs it", () => {
  expect(selectorWords({ since: "5h", grep: "it's slow" }, ["my home"])).toBe(
    "'my home' --since 5h --grep 'it'\\''s slow'",
  );
});

test.each(["UTC", "America/Denver", "Europe/Paris"])("the year 1 is a time like any other in %s", (timezone) => {
  const { from } = selectorOf({ since: "0001-01-01", timezone }).period;
  expect(Math.abs(from - Date.parse("0001-01-01T00:00:00Z"))).toBeLessThan(86_400_000);
});

test.each(["context", "explain"])("the heading of %s is in the zone of --timezone", async (command) => {
  // The example began at 21:14 UTC.
  expect(await output(command, EXAMPLE, "--timezone", "Asia/Tokyo")).toContain("2026-12-26 06:14");
});

test("--shift-to reads a time as --since does", async () => {
  const shifted = (...args) => inspect("export", EXAMPLE, "--out", "-", "--shift-to", ...args);
  expect((await shifted("2026-02-30")).status).toBe(2);
  const ends = (await shifted("2026-03-02T09:00", "--timezone", "Asia/Tokyo")).stdout.match(
    /(?<="endTimeUnixNano":")\d{13}/g,
  );
  expect(Math.max(...ends)).toBe(Date.parse("2026-03-02T00:00:00Z"));
});
