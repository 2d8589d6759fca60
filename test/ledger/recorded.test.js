// Rollouts that real Codex versions wrote, against the mock server's ledger of what it billed.
import path from "node:path";
import { describe, expect, test } from "vitest";
import { ALL_NEEDS } from "../../src/model/needs.ts";
import { treeTotals } from "../../src/model/totals.ts";
import { json, output } from "../support/cli.js";
import { add, fileWith, folderWith, RECORDINGS, readText, rolloutsIn } from "../support/files.js";
import { spansOfLines, tokensOf } from "../support/otlp.js";
import { sessionIn } from "./load.js";

// Without `task_started`, the file cannot tell a compaction before a turn from a turn of its own.
const UNCLEAR_TURNS = /^0\.(34|40|47|77|98)\.0-compact/;

/** The turns whose lost requests left no line at all. Every other lost request must be shown as unrecorded. */
const WITHOUT_A_TRACE = {
  // The server refused the request.
  "0.47.0-context-exceeded": [2],
  "0.77.0-stream-retry": [1],
  "0.125.0-compact-remote-failed": [1],
  "0.144.6-compact-remote-failed": [1],
  "0.160.1-compact-local-failed": [1],
  "0.177.3-context-exceeded": [2],
  // The stream ended before its first item, and the retry followed at once.
  "0.177.3-compact-retried": [2],
};

/** A compaction in the background leaves its only line in the turn after the one that sent it. */
const TURNS_LATER = { "0.177.3-compact-async": 1 };

const phaseOf = ({ purpose }) => (purpose === "compact" ? purpose : "sample");
const totalIn = async (name) => treeTotals((await sessionIn(name)).threads).usage.total;

describe.each(RECORDINGS)("$name", ({ name, folder, truth }) => {
  const made = (id) =>
    truth.requests.filter(({ threadId }) => threadId === id).sort((a, b) => a.turnIndex - b.turnIndex);
  const billed = (id) => made(id).filter(({ recorded }) => recorded);
  const billedTotal = add(truth.threads.flatMap(({ id }) => billed(id)).map(({ usage }) => usage.total));
  const turnOf = (index) => (UNCLEAR_TURNS.test(name) ? null : index);
  // Codex 0.34 writes the model nowhere.
  const written = (model) => (name.startsWith("0.34.") ? null : model);

  test.each([[[]], [["history"]], [ALL_NEEDS]])(
    "with the needs %j, every request stands in its turn and phase",
    async (needs) => {
      const { threads } = await sessionIn(folder, needs);
      for (const { id } of truth.threads) {
        const { turns } = threads.find((thread) => thread.id === id);
        const found = turns.flatMap(({ index, requests }) =>
          requests.map(({ phase, settings, usage }) => [
            turnOf(index),
            phase,
            ...(usage ? [settings.model, usage] : []),
          ]),
        );
        const expected = made(id).flatMap((request) => {
          const { turnIndex, model, usage } = request;
          if (request.recorded) return [[turnOf(turnIndex), phaseOf(request), written(model), usage]];
          if (WITHOUT_A_TRACE[name]?.includes(turnIndex)) return [];
          return [[turnOf(turnIndex + (TURNS_LATER[name] ?? 0)), phaseOf(request)]];
        });
        expect(found).toEqual(expected.toSorted(([a], [b]) => a - b));
        expect(turns.filter((turn) => turn.rolledBack).map((turn) => turn.index)).toEqual(
          truth.turns.filter((turn) => turn.threadId === id && turn.rolledBack).map((turn) => turn.turnIndex),
        );
      }
    },
  );

  test("the report, sessions and spans agree with the bill, and nothing is unexplained", async () => {
    const [report, sessions, explanation] = await Promise.all(
      [[], ["sessions"], ["explain"]].map((command) => json(...command, folder)),
    );
    expect([report.usage.total, sessions.usage.total]).toEqual([billedTotal, billedTotal]);
    expect(sessions.unrecordedRequests).toBe(report.unrecordedRequests);
    expect(add(spansOfLines(await output("export", folder, "--out", "-")).map(tokensOf))).toBe(billedTotal);
    expect(explanation.sound).toBe(true);
  });

  test("its files joined with cat, in either order of threads, give the same total", async () => {
    const files = rolloutsIn(folder);
    const hasRevert = files.some((file) => path.basename(file).includes("_"));
    for (const order of hasRevert ? [files] : [files, files.toReversed()]) {
      expect(await totalIn(fileWith(order.map(readText).join("")))).toBe(billedTotal);
    }
  });

  test.each(truth.threads.filter(({ parentId }) => parentId))(
    "$relation $id is right without its parent",
    async ({ id }) => {
      const files = rolloutsIn(folder).filter((file) => path.basename(file).includes(`-${id}`));
      const alone = folderWith(Object.fromEntries(files.map((file) => [path.basename(file), readText(file)])));
      expect(await totalIn(alone)).toBe(add(billed(id).map(({ usage }) => usage.total)));
    },
  );
});
