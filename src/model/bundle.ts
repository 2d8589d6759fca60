import type { Finding } from "./findings.ts";
import type { HistorySize, Request } from "./request.ts";
import type { Source } from "./source.ts";

/** What a Codex trace bundle adds to a rollout: true times, and the histories on either side of a compaction. */
export interface Bundle {
  folder: string;
  rootThreadId: string;
  requests: BundleRequest[];
  installs: BundleInstall[];
  tools: Map<string, { startedAt: number; endedAt: number }>;
  findings: Finding[];
}

export interface BundleRequest {
  phase: Request["phase"];
  threadId: string | null;
  turnId: string | null;
  responseId: string | null;
  compactionId: string | null;
  startedAt: number;
  endedAt: number;
  sent: HistorySize | null;
  source: Source;
}

export interface BundleInstall {
  threadId: string | null;
  compactionId: string | null;
  at: number;
  sent: HistorySize | null;
  installed: HistorySize | null;
}
