import path from "node:path";
import { describe, expect, test } from "vitest";
import { json, output } from "./support/cli.js";
import { add, fileWith, folderWith, linesOf, RECORDINGS, readText, rolloutsIn, textOf } from "./support/files.js";
import { spansOfLines, tokensOf } from "./support/otlp.js";

// Without turn records, the file cannot tell a compaction before a turn from a turn of its own.
const UNCLEAR_TURNS = /^0\.(34|40|47|77|98)\.0-compact/;

const withoutFiles = (document) =>
  JSON.parse(JSON.stringify(document, (key, value) => (/^files?$/.test(key) ? undefined : value)));

describe.each(RECORDINGS)("$name", ({ name, folder, truth }) => {
  const billed = truth.requests.filter((request) => request.recorded);
  const billedTotal = add(billed.map(({ usage }) => usage.total));
  const own = (id) => billed.filter(({ threadId }) => threadId === id).sort((a, b) => a.turnIndex - b.turnIndex);

  test("every recorded request stands in its thread, turn and phase, with its model", async () => {
    const report = await json(folder);
    // Codex 0.34 writes the model nowhere.
    const written = (model) => (name.startsWith("0.34.") ? null : model);
    const turnOf = (index) => (UNCLEAR_TURNS.test(name) ? null : index);
    for (const { id } of truth.threads) {
      const { turns, unrecordedRequests } = report.threads.find((thread) => thread.id === id);
      const found = turns.flatMap(({ index, requests }) =>
        requests.filter(({ usage }) => usage).map(({ phase, model, usage }) => [turnOf(index), phase, model, usage]),
      );
      expect(found).toEqual(
        own(id).map(({ turnIndex, purpose, model, usage }) => [
          turnOf(turnIndex),
          purpose === "compact" ? purpose : "sample",
          written(model),
          usage,
        ]),
      );
      expect(unrecordedRequests).toBeLessThanOrEqual(
        truth.requests.filter((request) => request.threadId === id && !request.recorded).length,
      );
      expect(turns.filter((turn) => turn.rolledBack).map((turn) => turn.index)).toEqual(
        truth.turns.filter((turn) => turn.threadId === id && turn.rolledBack).map((turn) => turn.turnIndex),
      );
    }
    expect(report.usage.total).toBe(billedTotal);
  });

  test("sessions, spans and context agree with the bill, and nothing is unexplained", async () => {
    const [report, sessions, context, explanation] = await Promise.all(
      [[], ["sessions"], ["context"], ["explain"]].map((command) => json(...command, folder)),
    );
    expect(sessions.usage.total).toBe(billedTotal);
    expect(sessions.unrecordedRequests).toBe(report.unrecordedRequests);
    expect(add(spansOfLines(await output("export", folder, "--out", "-")).map(tokensOf))).toBe(billedTotal);
    for (const { id, items } of context.threads) {
      expect(add(items.map((item) => item.carriedTokens))).toBe(add(own(id).map(({ usage }) => usage.input)));
    }
    expect(explanation.sound).toBe(true);
  });

  test("the fast path and a full parse give the same result", async () => {
    // A blank after the opening brace is enough to take every line off the fast path.
    const spaced = folderWith(
      Object.fromEntries(
        rolloutsIn(folder).map((file) => [
          path.basename(file),
          textOf(linesOf(file).map((line) => `{ ${line.slice(1)}`)),
        ]),
      ),
    );
    for (const command of [[], ["sessions"], ["explain"], ["context"]]) {
      expect(withoutFiles(await json(...command, spaced))).toEqual(withoutFiles(await json(...command, folder)));
    }
    for (const command of [[], ["export", "--out", "-"]]) {
      expect(await output(...command, spaced)).toBe(await output(...command, folder));
    }
  });

  test("its files joined with cat, in either order of threads, give the same total", async () => {
    const files = rolloutsIn(folder);
    const hasRevert = files.some((file) => path.basename(file).includes("_"));
    for (const order of hasRevert ? [files] : [files, files.toReversed()]) {
      expect((await json(fileWith(order.map(readText).join("")))).usage.total).toBe(billedTotal);
    }
  });

  test.each(truth.threads.filter(({ parentId }) => parentId))(
    "$relation $id is right without its parent",
    async ({ id }) => {
      const files = rolloutsIn(folder).filter((file) => path.basename(file).includes(`-${id}`));
      const report = await json(
        folderWith(Object.fromEntries(files.map((file) => [path.basename(file), readText(file)]))),
      );
      expect(report.usage.total).toBe(add(own(id).map(({ usage }) => usage.total)));
    },
  );
});
