import { describe, expect, test } from "vitest";
import { json } from "../../support/cli.js";
import { signal } from "../../support/files.js";

describe("usage replay", () => {
  const replays = async (folder, capture) => {
    const { threads, sound } = await json("explain", signal(folder, "home"), "--with", signal(folder, capture));
    expect(sound).toBe(true);
    return threads.flatMap(({ replay }) => replay.captured);
  };

  test.each(["0.144.6-replay", "0.177.3-replay"])("%s: each is given to the turn that Codex named", async (folder) => {
    expect(await replays(folder, "connection-a.jsonl")).toEqual([]);
    for (const [capture, turns] of [
      ["b", [2]],
      ["mid-turn", [2]],
      ["cold", [3, null]],
      ["exclude-turns", []],
    ]) {
      const found = await replays(folder, `connection-${capture}.jsonl`);
      expect(found.map(({ turnIndex }) => turnIndex)).toEqual(turns);
      for (const replay of found) expect(replay).toMatchObject({ by: "turn-id", turnId: replay.namedTurnId });
    }
  });

  test("without turn ids the turn is found by position", async () => {
    expect(await replays("0.177.3-replay-legacy", "connection-a.jsonl")).toMatchObject([
      { namedTurnId: "rollout-9", turnIndex: 2, by: "position" },
    ]);
    const [{ replay }] = (await json("explain", signal("0.177.3-replay-legacy", "home"))).threads;
    expect(replay.next).toMatchObject({ turnIndex: 2, by: "position", tokens: 131_000 });
  });

  test("the sum of a late client's updates is reconciled, and a replay is no request", async () => {
    // Turns of 20,000, 25,000 and 30,000. The client attached after the second.
    const capture = signal("0.177.3-replay", "connection-b.jsonl");
    const [{ figures, recorded }] = (await json("explain", signal("0.177.3-replay", "home"), "--with", capture))
      .threads;
    expect([recorded, figures.at(-1)]).toMatchObject([
      75_000,
      {
        name: "app-server-sum",
        value: 55_000,
        steps: [
          { code: "usage-replay", tokens: 25_000 },
          { code: "no-update", tokens: -45_000 },
        ],
      },
    ]);
    expect((await json(capture)).usage.total).toBe(30_000);
  });
});
