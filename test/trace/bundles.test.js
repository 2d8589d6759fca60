import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { inspect, json } from "../support/cli.js";
import {
  EXAMPLE,
  example,
  folderWith,
  linesOf,
  RECORDINGS,
  readText,
  recording,
  rolloutsIn,
  textOf,
} from "../support/files.js";
import { exported, named } from "./exports.js";

describe("trace bundles", () => {
  const requestsOf = ({ threads }) => threads.flatMap(({ turns }) => turns.flatMap(({ requests }) => requests));
  const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

  test("inferred boundaries lie close to the recorded ones, and no usage is added", async () => {
    const errors = { "sample start": [], "sample end": [], "compact start": [], "compact end": [] };
    const bundled = RECORDINGS.filter(({ folder }) => fs.existsSync(path.join(folder, "bundle")));
    for (const { name, folder } of bundled) {
      const [inferred, recorded] = [await json(folder), await json(folder, "--with", path.join(folder, "bundle"))];
      expect(recorded.usage).toEqual(inferred.usage);
      // A compaction in the background leaves nothing to infer its times from.
      for (const request of requestsOf(inferred).filter(({ phase }) => phase === "sample" || !name.endsWith("async"))) {
        const truth = requestsOf(recorded).find(
          ({ source }) => source.line === request.source.line && source.file === request.source.file,
        );
        if (request.phase === "sample") expect(truth.timing, name).toBe("recorded");
        if (truth.timing !== "recorded" || name.includes("local")) continue;
        errors[`${request.phase} start`].push(Math.abs(Date.parse(truth.startedAt) - Date.parse(request.startedAt)));
        errors[`${request.phase} end`].push(Math.abs(Date.parse(truth.endedAt) - Date.parse(request.endedAt)));
      }
    }
    expect(bundled.length).toBe(16);
    for (const values of Object.values(errors)) expect(median(values)).toBeLessThan(100);
    const rows = Object.entries(errors).map(
      ([boundary, values]) => `| ${boundary} | ${values.length} | ${median(values)} ms | ${Math.max(...values)} ms |`,
    );
    expect(readText(path.join(example(".."), "docs/tracing.md"))).toContain(rows.join("\n"));
  });

  test.each(["0.144.6", "0.177.3"])(
    "the compact span has the history sent, and the install span its replacement: %s",
    async (version) => {
      const folder = recording(`${version}-compact-remote-manual`);
      const spans = await exported(folder, "--with", path.join(folder, "bundle"));
      const [compact, install] = ["compact", "install"].map((name) => named(spans, name)[0].attributes);
      const compacted = linesOf(rolloutsIn(folder)[0])
        .map((line) => JSON.parse(line))
        .find(({ type }) => type === "compacted");
      expect(install["rollout.history.items"]).toBe(compacted.payload.replacement_history.length);
      expect([compact["rollout.timing"], compact["rollout.history.items"] > install["rollout.history.items"]]).toEqual([
        "recorded",
        true,
      ]);
    },
  );

  test("a refused compaction, of which the rollout has no trace, becomes a failed span", async () => {
    const folder = recording("0.144.6-compact-remote-failed");
    const failed = async (...args) =>
      named(await exported(folder, ...args), "compact").filter((span) => span.error).length;
    expect([await failed(), await failed("--with", path.join(folder, "bundle"))]).toEqual([0, 1]);
  });

  test("one that is cut short, or is another thread's, gets a clear message", async () => {
    const log = linesOf(example("bundle/trace.jsonl"));
    const cut = folderWith({
      "manifest.json": readText(example("bundle/manifest.json")),
      "trace.jsonl": textOf(log.slice(0, 9)) + log[9].slice(0, 50),
    });
    expect(await inspect(EXAMPLE, "--with", cut)).toMatchObject({
      status: 0,
      stderr: expect.stringContaining("warning[cut-bundle]"),
    });
    expect(await inspect(example("restart"), "--with", example("bundle"))).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("not in this session"),
    });
  });
});
