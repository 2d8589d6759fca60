import type { Request } from "./request.ts";
import type { Source, Time } from "./source.ts";
import type { Usage } from "./usage.ts";

/** How much of a turn a capture saw. With "none", nothing is known about its notices. */
export type Coverage = "none" | "partial" | "full";

/** What the server told the client while it buffered a response for review. */
export interface NoticeContent {
  model: string | null;
  useCases: string[];
  reasons: string[];
  fasterModel: string | null;
  /** Only a capture of the wire shows this. */
  fasterModelFrom: "event" | "header" | null;
}

export interface Notice extends NoticeContent {
  threadId: string | null;
  turnId: string | null;
  source: Source;
  at: Time;
  /** When the response's first text followed, if there was none before the notice. */
  firstTextAt: Time;
  /** Why Codex did not pass it on, if it did not. */
  dropped: "compaction" | "prewarm" | "old-client" | null;
  /** What the capture knows of the response that the notice came in. */
  response: { id: string | null; usage: Usage | null };
  /** That response in the ledger, once the notice has been placed. */
  request: Request | null;
}

/** How long the user waited from a response's first notice to its first text. */
export function waitForTextMs(notices: readonly Notice[]): number | null {
  const [first] = notices;
  return first?.at == null || first.firstTextAt === null ? null : first.firstTextAt - first.at;
}
