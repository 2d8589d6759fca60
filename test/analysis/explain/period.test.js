import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { json } from "../../support/cli.js";
import { add, folderWith } from "../../support/files.js";
import { Rollout } from "../../support/rollout.js";

const HOUR = 3600;

/** Seconds from the 10:00 UTC of 2 March at which a `Rollout` starts, for some hours from that day's midnight. */
const at = (hours) => (hours - 10) * HOUR;

/** A thread that begins just before its first request, with a request of some tokens at each of some hours. */
function thread(requests, meta) {
  const rollout = new Rollout(meta, at(requests[0][0]) - 60);
  let [total, hoursBefore] = [0, requests[0][0]];
  rollout.wait(60);
  for (const [hours, tokens] of requests) {
    total += tokens;
    rollout.wait((hours - hoursBefore) * HOUR).chat([total, 0], [tokens, 0]);
    hoursBefore = hours;
  }
  return rollout;
}

const homeOf = (...rollouts) => folderWith(Object.fromEntries(rollouts.map((one) => [`sessions/${one.name}`, one])));
const day = (zone = "UTC") => ["--since", "2026-03-02", "--until", "2026-03-02", "--timezone", zone];

async function firstMatch(home, number, zone) {
  const [match] = (await json("explain", home, ...day(zone), "--expect", String(number))).expect.matches;
  const steps = match?.figure.steps.map(({ code, tokens }) => [code, tokens]);
  return match && { name: match.figure.name, ...match.over, steps: Object.fromEntries(steps) };
}

describe("a day with sessions across both its midnights", () => {
  const home = homeOf(
    thread([
      [-2, 1],
      [2, 10],
    ]),
    thread([[12, 100]], { cwd: "/srv/blog" }),
    thread([
      [22, 1000],
      [26, 10_000],
    ]),
  );

  test("has the total that `sessions` gives", async () => {
    expect((await json("sessions", home, ...day())).usage.total).toBe(1110);
    expect(await firstMatch(home, 1110)).toMatchObject({ name: "recorded", threads: 3, dating: null, steps: {} });
  });

  test("with each session whole on its first day", async () => {
    expect(await firstMatch(home, 11_100)).toMatchObject({
      dating: "thread-start",
      steps: { "whole-session": 10_000, "session-elsewhere": -10 },
    });
  });

  test("with each session whole on its last day", async () => {
    const { matches } = (await json("explain", home, ...day(), "--expect", "111")).expect;
    expect(matches[0].over.dating).toBe("thread-end");
  });

  test("in UTC, for a user in Tokyo", async () => {
    expect(await firstMatch(home, 1110, "Asia/Tokyo")).toMatchObject({ timeZone: "UTC", steps: { "time-zone": 999 } });
  });

  test("of one project", async () => {
    expect((await json("explain", home, "--project", "blog")).period.recorded).toBe(100);
  });
});

test("any other time zone is tried for an exact number, and not for a rounded one", async () => {
  const home = homeOf(thread([[-4.5, 1000]]), thread([[12, 20_000]]));
  expect(await firstMatch(home, 21_000)).toMatchObject({ timeZone: "UTC+05:00", steps: { "time-zone": 1000 } });
  expect(await firstMatch(home, "21K")).toBeUndefined();
});

test("a period that is no whole day has no other time zone", async () => {
  const home = homeOf(thread([[8, 1000]]), thread([[12, 20_000]]));
  const { matches } = (await json("explain", home, "--since", "2026-03-02T09:00", "--expect", "21000")).expect;
  expect(matches).toEqual([]);
});

test("a subagent that starts after midnight goes with its session's first day", async () => {
  const parent = thread([[23, 1]]);
  const child = thread([[25, 10]], { source: { subagent: { thread_spawn: { parent_thread_id: parent.id } } } });
  expect(await firstMatch(homeOf(parent, child), 11)).toMatchObject({ dating: "session-start" });
});

test("a token_count that is written after midnight takes its request to the next day in ccusage", async () => {
  const rollout = new Rollout({}, at(24) - 60).turn().call("a").usageRecord("resp_1", [100, 10]);
  rollout.wait(HOUR).result("a").count([100, 10], [100, 10]).end();
  const { period } = await json("explain", homeOf(rollout), ...day());
  expect([period.recorded, period.ways[0].figure]).toMatchObject([
    110,
    { name: "ccusage", value: 0, steps: [{ code: "written-later", tokens: -110 }], unexplained: 0 },
  ]);
});

test("a fork's copy falls on the day of the fork, though its parent ran long before", async () => {
  const parent = thread([[-200, 100]]);
  const fork = new Rollout({ forked_from_id: parent.id }).copy(parent.lines).chat([1100, 0], [1000, 0]);
  const home = homeOf(parent, fork);
  expect(await firstMatch(home, 1100)).toMatchObject({ name: "sum-of-last", steps: { inherited: 100 } });
  const { period } = await json("explain", home, ...day());
  expect(period.ways[0].figure).toMatchObject({ name: "ccusage", value: 1000 });
});

test("whatever the times, the day's figures are the sums of its requests, and every account adds up", async () => {
  const request = fc.tuple(fc.integer({ min: -30, max: 54 }), fc.integer({ min: 1, max: 99_999 }));
  const threads = fc.array(fc.uniqueArray(request, { minLength: 1, selector: ([hours]) => hours }), { minLength: 1 });
  await fc.assert(
    fc.asyncProperty(threads, async (all) => {
      const sorted = all.map((requests) => requests.toSorted(([a], [b]) => a - b));
      // Each thread is some minutes off the hour, so that no two share an id or a timestamp.
      const home = homeOf(
        ...sorted.map((one, n) => thread(one.map(([hours, tokens]) => [hours + (n + 2) / 60, tokens]))),
      );
      const { period } = await json("explain", home, ...day("Asia/Tokyo"));
      const tokensFrom = (start) =>
        add(all.flat().map(([hours, tokens]) => (hours >= start && hours < start + 24 ? tokens : 0)));
      expect([period.recorded, period.ways[0].figure.value]).toEqual([tokensFrom(-9), tokensFrom(-9)]);
      expect(period.ways.find(({ over }) => over.timeZone)?.figure.value ?? period.recorded).toBe(tokensFrom(0));
      for (const { figure } of period.ways)
        expect(period.recorded + add(figure.steps.map(({ tokens }) => tokens))).toBe(figure.value);
    }),
    { numRuns: 15 },
  );
});
