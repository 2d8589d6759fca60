import fc from "fast-check";
import { expect, test } from "vitest";
import { Calendar } from "../../../src/analysis/sessions/calendar.ts";

test("names a time's hour, day, week and month in a zone", () => {
  const { minute, hour, day, week, month } = new Calendar("Asia/Kathmandu");
  // Saturday evening in UTC is Sunday 1 March there.
  const time = Date.parse("2026-02-28T18:20:00Z");
  expect([minute, hour, day, week, month].map((name) => name(time))).toEqual([
    "2026-03-01 00:05",
    "2026-03-01 00:00",
    "2026-03-01",
    "2026-02-23",
    "2026-03",
  ]);
  expect(week(time + 86_400_000)).toBe("2026-03-02");
});

test.each([
  ["Europe/Paris", "2026-03-29", "2026-03-28T23:00:00Z"],
  ["Europe/Paris", "2026-03-30", "2026-03-29T22:00:00Z"],
  // The clocks jump from 02:00 to 03:00, and in October go back from 03:00 to 02:00.
  ["Europe/Paris", "2026-03-29T02:30", "2026-03-29T01:30:00Z"],
  ["Europe/Paris", "2026-10-25T02:30", "2026-10-25T00:30:00Z"],
  // Havana skips midnight.
  ["America/Havana", "2026-03-08", "2026-03-08T05:00:00Z"],
])("in %s, %s is %s", (zone, local, utc) => {
  expect(new Calendar(zone).timeOf(local)).toBe(Date.parse(utc));
});

test("every time lies at or after the start of its day, and the moment before that start in the day before", () => {
  const zones = ["America/Havana", "Australia/Lord_Howe", "Pacific/Kiritimati", "America/St_Johns", "UTC"];
  fc.assert(
    fc.property(fc.constantFrom(...zones), fc.integer({ min: 1.75e12, max: 1.82e12 }), (zone, time) => {
      const calendar = new Calendar(zone);
      const day = new Intl.DateTimeFormat("en-CA", { timeZone: zone }).format(time);
      const start = calendar.timeOf(day);
      expect([calendar.day(time), calendar.day(start), start <= time]).toEqual([day, day, true]);
      expect(calendar.day(start - 1) < day).toBe(true);
    }),
  );
});
