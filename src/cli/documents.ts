// The JSON that each command prints. The schemas in docs/schemas/ are made from these types.
import type { PlannedSpan } from "../trace/span.ts";
import type { ContextDocument } from "../views/context/document.ts";
import type { ExplainDocument } from "../views/explain/document.ts";
import type { LimitsDocument } from "../views/limits/document.ts";
import type { ReportDocument } from "../views/report/document.ts";
import type { SavingsDocument } from "../views/savings/document.ts";
import type { SessionsDocument } from "../views/sessions/document.ts";
import type { showDocument } from "../views/show/document.ts";
import type { endedTurnDocument, liveNoticeDocument } from "../views/watch/document.ts";

export interface TraceDocument {
  schemaVersion: 1;
  /** The spans that `inspect export` sends. Their times are milliseconds since 1970. */
  spans: Iterable<PlannedSpan>;
  /** With `--limit`: how many it left out. */
  omitted?: { spans: number };
}

export interface Documents {
  /** What `inspect --json` prints. The named thread comes first, and every child after its parent. */
  report: ReportDocument;
  /** What `inspect limits --json` prints. */
  limits: LimitsDocument;
  /** What `inspect savings --json` prints. */
  savings: SavingsDocument;
  /** What `inspect sessions --json` prints. */
  sessions: SessionsDocument;
  /** What `inspect explain --json` prints, for a session, a period or a bill. */
  explain: ExplainDocument;
  /** What `inspect context --json` prints. */
  context: ContextDocument;
  /** What `inspect trace --json` prints. */
  trace: TraceDocument;
  /** What `inspect show --json` prints. A record, and the text of a damaged line, are there only with `--content`. */
  show: ReturnType<typeof showDocument>;
  /** One line of what `inspect watch --json` prints. */
  watch: ReturnType<typeof endedTurnDocument> | ReturnType<typeof liveNoticeDocument>;
}
