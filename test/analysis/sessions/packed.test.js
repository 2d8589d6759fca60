import { expect, test } from "vitest";
import { digestOf } from "../../../src/analysis/sessions/digest.ts";
import { packReadings, readingsIn, requestsIn } from "../../../src/analysis/sessions/packed.ts";
import { loadSession } from "../../../src/session/session.ts";
import { RECORDINGS } from "../../support/files.js";

test("a digest gives back every recording's requests and readings", async () => {
  for (const { folder } of RECORDINGS) {
    const { threads } = await loadSession(folder, {
      needs: ["history"],
      content: false,
      with: [],
      stateFolder: null,
    });
    for (const thread of threads) {
      const requests = thread.turns.flatMap(({ index, trigger, requests }) =>
        requests.map(({ startedAt, endedAt, usage, settings, limitId, onlyInTotal, source }, n) => {
          return {
            turn: index,
            position: n + 1,
            trigger,
            startedAt,
            endedAt,
            usage,
            settings,
            limitId,
            onlyInTotal,
            source,
          };
        }),
      );
      expect(requestsIn(digestOf(thread))).toEqual(requests);
      expect(readingsIn(digestOf(thread))).toEqual(thread.limits);
    }
  }
});

test("readings keep their bucket, their file and what is unknown of them", () => {
  const reading = (limitId, file, at, ...windows) => ({
    at,
    source: { file, line: 7 },
    limits: { limitId, limitName: null, planType: "pro", credits: 12.5, windows },
  });
  const week = { minutes: 10_080, usedPercent: 0.5, resetsAt: 1.8e12 };
  const readings = [
    reading("codex", "a", 1, { minutes: null, usedPercent: 0, resetsAt: null }, week),
    reading("spark", "a", null),
    reading("spark", "b", 3, week),
  ];
  expect(readingsIn({ readings: packReadings(readings) })).toEqual(readings);
});
