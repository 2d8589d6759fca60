import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { inspect, json, output } from "../../support/cli.js";
import { add, RECORDINGS, readText, rolloutsIn, textOf } from "../../support/files.js";
import { runs } from "../../support/runs.js";
import { chunksOf } from "../support.js";

describe("a recording after an accident", () => {
  const anyRollout = fc
    .constantFrom(...RECORDINGS.flatMap(({ folder }) => rolloutsIn(folder)))
    .map((file) => Buffer.from(readText(file)));

  test("any chunk size gives the same result", async () => {
    await fc.assert(
      fc.asyncProperty(
        anyRollout,
        fc.integer({ min: 1, max: 900 }),
        fc.boolean(),
        fc.nat(40),
        async (clean, size, packed, glued) => {
          const damaged = Buffer.from(
            clean
              .toString()
              .split("\n")
              .map((line, index) => (index === glued ? line : `${line}\n`))
              .join(""),
          );
          const bytes = packed ? gzipSync(damaged) : damaged;
          expect(await json("-", { stdin: chunksOf(bytes, size) })).toEqual(await json("-", { stdin: [damaged] }));
        },
      ),
    );
  });

  test("any truncation gives a result whose parts add up, or a clear error", async () => {
    await fc.assert(
      fc.asyncProperty(
        anyRollout,
        fc.double({ min: 0, max: 1, noNaN: true }),
        fc.nat(9),
        async (bytes, share, tenths) => {
          const stdin = [bytes.subarray(0, Math.floor((bytes.length * (tenths + share)) / 10))];
          const { status, stdout, stderr } = await inspect("-", "--json", { stdin });
          if (status !== 0) {
            expect([status, stderr]).toEqual([1, expect.stringMatching(/^error: stdin is not a Codex rollout.*\n$/)]);
            return;
          }
          for (const { turns, usage } of JSON.parse(stdout).threads) {
            expect(add(turns.map((turn) => turn.usage.total))).toBe(usage.total);
            expect(add(turns.flatMap((turn) => turn.requests).map((request) => request.usage?.total ?? 0))).toBe(
              usage.total,
            );
          }
          for (const command of [[], ["explain"], ["context"], ["trace"]]) await output(...command, "-", { stdin });
        },
      ),
      { numRuns: runs(150) },
    );
  });

  test("whatever lines are lost, moved or doubled, the accounts stay whole and no command fails", async () => {
    const edits = fc.array(fc.tuple(fc.nat(), fc.nat(), fc.boolean()), { maxLength: 12 });
    await fc.assert(
      fc.asyncProperty(anyRollout, edits, async (bytes, moves) => {
        const shuffled = bytes.toString().trimEnd().split("\n");
        for (const [from, to, keep] of moves) {
          const [line] = keep
            ? [shuffled[from % shuffled.length]]
            : shuffled.splice(from % shuffled.length, Number(shuffled.length > 3));
          if (line && to % 2) shuffled.splice(to % shuffled.length, 0, line);
        }
        const stdin = [Buffer.from(textOf(shuffled))];
        for (const { figures } of (await json("explain", "-", { stdin })).threads) {
          for (const figure of figures)
            expect(figure.unexplained, figure.name).toBe(add(figure.breaks.map(({ tokens }) => tokens)));
        }
        for (const { items, usage } of (await json("context", "-", { stdin })).threads)
          expect(add(items.map((item) => item.carriedTokens))).toBe(usage.input);
        for (const command of [[], ["trace"], ["export", "--out", "-"]]) await output(...command, "-", { stdin });
      }),
      { numRuns: runs(200) },
    );
  });
});
