import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { inspect, json } from "../support/cli.js";
import { folderWith, recording, rolloutsIn } from "../support/files.js";
import { idAt, Rollout, spawnedBy } from "../support/rollout.js";

describe("finding a session", () => {
  const old = new Rollout({ id: idAt(0, "aa11") }).chat([100, 10], [100, 10]);
  const root = new Rollout({ id: idAt(50, "aa22") }, 50).chat([200, 20], [200, 20]);
  const child = new Rollout({ id: idAt(52, "cc33"), ...spawnedBy(root.id) }, 52).chat([30, 3], [30, 3]);
  const guardian = new Rollout({ id: idAt(53, "dd44"), source: { subagent: { other: "guardian" } } }, 53).chat(
    [7, 1],
    [7, 1],
  );
  const paths = [
    `sessions/2026/03/02/${old.name}`,
    `sessions/2026/03/02/${root.name}`,
    `archived_sessions/${child.name}`,
    `sessions/2026/03/02/${guardian.name}`,
  ];
  const home = folderWith(
    Object.fromEntries([old, root, child, guardian].map((rollout, index) => [paths[index], rollout])),
  );
  for (const [index, file] of paths.entries()) fs.utimesSync(path.join(home, file), 1000 + index, 1000 + index);
  const env = { CODEX_HOME: home };

  test.each([[[]], [["aa22"]], [[root.id.toUpperCase()]], [[path.join(home, paths[1])]]])(
    "%j is the root written to last, with its child",
    async (args) => {
      const report = await json(...args, { env });
      expect([report.threads.map(({ id }) => id), report.usage.total]).toEqual([[root.id, child.id], 253]);
      expect(report.findings.map(({ code }) => code)).toEqual(["possibly-related"]);
    },
  );

  test("the report says which session it chose", async () => {
    expect((await inspect({ env })).stderr).toContain("Session 0000aa22, the one written to last");
  });

  test("an ambiguous id names its matches", async () => {
    const { status, stderr } = await inspect("00aa", { env });
    expect([status, stderr.includes(old.id), stderr.includes(root.id)]).toEqual([1, true, true]);
  });

  test("outside a home, only the file's own folder is searched", async () => {
    const folder = folderWith({ [root.name]: root, [`deeper/${child.name}`]: child });
    expect((await json(path.join(folder, root.name))).usage.total).toBe(220);
    expect((await json(folder)).usage.total).toBe(253);
  });

  test("a reviewer that names no parent is matched by its turn's id", async () => {
    const { threads } = await json(rolloutsIn(recording("0.125.0-review"))[0]);
    expect(threads.map(({ relation, parentId, turns }) => [relation, parentId, turns[0].parentTurnIndex])).toEqual([
      ["root", null, null],
      ["review", threads[0].id, 2],
    ]);
  });
});
