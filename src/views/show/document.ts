import { findingDocument, isoTime, sourceDocument } from "../kit/document.ts";
import type { ShownLine } from "./lines.ts";

function lineDocument({ source, role, records, text, findings }: ShownLine, content: boolean) {
  const turn = role && !role.inherited ? role.turn : null;
  const tied = turn && role?.request?.tie !== "after" ? role?.request : null;
  return {
    source: sourceDocument(source),
    threadId: role?.thread.id ?? null,
    /** Whether the line is a copy of the parent's. */
    inherited: role?.inherited ?? false,
    turnIndex: turn?.index ?? null,
    request: turn && tied ? turn.requests.indexOf(tied.request) + 1 : null,
    /** What the line has of that request, whose place in the turn `request` gives, from 1. */
    holds: tied?.tie ?? null,
    records: records.map(({ types, at, whole }) => ({ types, at: isoTime(at), record: content ? whole : undefined })),
    text: content ? text : undefined,
    findings: findings.map(findingDocument),
  };
}

export const showDocument = (lines: readonly ShownLine[], content: boolean) => ({
  schemaVersion: 1 as const,
  lines: lines.map((line) => lineDocument(line, content)),
});
