import type { Expectation, Way } from "../../analysis/explain/expect.ts";
import type { Explanation, UnrecordedRequest } from "../../analysis/explain/explain.ts";
import type { Figure } from "../../analysis/explain/figures.ts";
import type { Replay } from "../../analysis/explain/replay.ts";
import type { ContextLeft } from "../../analysis/explain/screen.ts";
import { type FindingDocument, findingDocument } from "../kit/document.ts";

export interface WayDocument extends Omit<Way, "thread"> {
  threadId: string;
}

export interface ExplainDocument {
  schemaVersion: 1;
  /** What `--check` tests: nothing is unexplained and no file is damaged. */
  sound: boolean;
  threads: {
    id: string;
    /** The thread's own recorded tokens. */
    recorded: number;
    unrecordedRequests: number;
    figures: Figure[];
    unrecorded: UnrecordedRequest[];
    contextLeft: ContextLeft | null;
    replay: Replay;
  }[];
  /** With `--expect`. */
  expect?: { value: number; tolerance: number; matches: WayDocument[]; nearest: WayDocument[] };
  findings: FindingDocument[];
}

const wayDocument = ({ thread, ...way }: Way): WayDocument => ({ threadId: thread.id, ...way });

export function explainDocument(
  { sound, threads, findings }: Explanation,
  expectation: Expectation | null,
): ExplainDocument {
  return {
    schemaVersion: 1,
    sound,
    threads: threads.map(({ thread, totals, ...rest }) => ({
      id: thread.id,
      recorded: totals.usage.total,
      unrecordedRequests: totals.unrecordedRequests,
      ...rest,
    })),
    ...(expectation && {
      expect: {
        value: expectation.expected.value,
        tolerance: expectation.expected.tolerance,
        matches: expectation.matches.map(wayDocument),
        nearest: expectation.nearest.map(wayDocument),
      },
    }),
    findings: findings.map(findingDocument),
  };
}
