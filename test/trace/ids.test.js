import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { EXAMPLE, EXAMPLE_CHILD, example, folderWith, linesOf, recording, rolloutsIn } from "../support/files.js";
import { tokensOf } from "../support/otlp.js";
import { exported, named, TRACEPARENT } from "./exports.js";

/** The folder as it stood after each line was written, across all of its files. */
function* prefixes(files) {
  const lines = files.flatMap((file) =>
    linesOf(file).map((line) => ({ name: path.basename(file), line, time: JSON.parse(line).timestamp })),
  );
  lines.sort((a, b) => (a.name === b.name ? 0 : a.time.localeCompare(b.time)));
  const folder = folderWith();
  for (const { name, line } of lines) {
    fs.appendFileSync(path.join(folder, name), `${line}\n`);
    yield folder;
  }
}

describe.each([
  ["the example", [EXAMPLE, EXAMPLE_CHILD]],
  ...[
    "0.125.0-compact-local-manual",
    "0.125.0-two-writers",
    "0.98.0-subagent-v1",
    "0.47.0-resume",
    "0.177.3-rollback",
    "0.177.3-kill-resume",
  ].map((name) => [name, rolloutsIn(recording(name))]),
])("exporting every prefix of %s", (name, files) => {
  const OPTIONS = [
    [],
    ["--content"],
    ["--trace-per", "session"],
    ["--shift-to", "2027-01-01"],
    ["--service-name", "other"],
    ["--traceparent", TRACEPARENT],
    ["--with", example("app-server.jsonl")],
  ];

  test("never sends an id with two bodies, nor a request twice into one trace", async () => {
    const [bodies, requests] = [new Map(), new Map()];
    for (const folder of prefixes(files)) {
      for (const span of (await Promise.all(OPTIONS.map((options) => exported(folder, ...options)))).flat()) {
        const id = span.traceId + span.spanId;
        const body = JSON.stringify(span);
        const request = `${span.traceId} ${span.attributes["gen_ai.conversation.id"]} ${span.attributes["rollout.turn.index"]} ${span.attributes["rollout.source.line"]}`;
        expect(bodies.get(id) ?? body).toBe(body);
        bodies.set(id, body);
        if (tokensOf(span) === 0) continue;
        expect(requests.get(request) ?? id).toBe(id);
        requests.set(request, id);
      }
    }
    expect(requests.size).toBeGreaterThan(0);
  });

  test.skipIf(/^0\.(47|98)/.test(name))("sends a finished turn the same way ever after", async () => {
    const firstSent = new Map();
    for (const folder of prefixes(files)) {
      for (const { attributes, traceId, spanId } of named(await exported(folder), "invoke_agent codex")) {
        const turn = attributes["rollout.turn.id"];
        if (attributes["rollout.turn.status"] === "unfinished") continue;
        expect(firstSent.get(turn) ?? traceId + spanId).toBe(traceId + spanId);
        firstSent.set(turn, traceId + spanId);
      }
    }
    expect(firstSent.size).toBeGreaterThan(1);
  });
});
