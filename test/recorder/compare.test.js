import { expect, test } from "vitest";
import { differences } from "./compare.js";

const truth = {
  codexVersion: "0.177.3",
  threads: [{ id: "a", relation: "root", files: ["a.jsonl"] }],
  turns: [{ threadId: "a", turnIndex: 1, status: "completed" }],
  requests: [{ threadId: "a", turnIndex: 1, purpose: "sample", usage: { input: 90, output: 10 }, recorded: true }],
};

function rightReport() {
  const turn = { index: 1, status: "completed", requests: [{ phase: "sample", usage: { input: 90, output: 10 } }] };
  return { threads: [{ id: "a", unrecordedRequests: 0, turns: [turn] }], findings: [{ severity: "note" }] };
}

test("a right report has no differences", () => {
  expect(differences(rightReport(), truth)).toEqual([]);
});

const firstTurn = (report) => report.threads[0].turns[0];

test.each([
  ["one token too many", (report) => firstTurn(report).requests[0].usage.output++, "request 1 was billed as"],
  ["a lost turn", (report) => report.threads[0].turns.pop(), "is reported as nothing"],
  ["a wrong phase", (report) => Object.assign(firstTurn(report).requests[0], { phase: "compact" }), '"compact"'],
  ["a wrong status", (report) => Object.assign(firstTurn(report), { status: "failed" }), "is reported as failed"],
  ["invented requests", (report) => Object.assign(report.threads[0], { unrecordedRequests: 9 }), "9 unrecorded"],
  ["a lost thread", (report) => report.threads.pop(), "missing from the report"],
  ["a warning", (report) => report.findings.push({ severity: "warning", code: "counter-gap" }), "counter-gap"],
])("%s is a difference", (_, spoil, sentence) => {
  const report = rightReport();
  spoil(report);
  expect(differences(report, truth).join()).toContain(sentence);
});
