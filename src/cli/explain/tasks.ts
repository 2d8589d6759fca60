// What the pool makes of each family for `explain`, and the cache keeps.
import { type RolloutRequest, rolloutRequests } from "../../analysis/bill/requests.ts";
import { explain } from "../../analysis/explain/explain.ts";
import { type PackedFamily, packFamily } from "../../analysis/explain/period.ts";
import type { Finding } from "../../model/findings.ts";
import { findingsOf } from "../../model/totals.ts";
import type { Task } from "../../session/task.ts";
import { type ThreadFiguresDocument, threadFiguresDocument } from "../../views/explain/document.ts";
import { forPosting } from "../../views/kit/posting.ts";

export const PERIOD_TASK: Task<"counts" | "goals", null, PackedFamily> = {
  name: "explain",
  needs: ["counts", "goals"],
  isCached: () => true,
  cutsToPeriod: false,
  run: packFamily,
};

export interface BilledFamily {
  requests: RolloutRequest[];
  /** Empty unless JSON is wanted. */
  threads: ThreadFiguresDocument[];
  findings: Finding[];
}

export const BILL_TASK: Task<"counts" | "goals", { isJson: boolean; isPosted: boolean }, BilledFamily> = {
  name: "bill",
  needs: ["counts", "goals"],
  isCached: () => true,
  cutsToPeriod: false,
  run: (session, { isJson, isPosted }) => ({
    requests: rolloutRequests(forPosting(session, !isPosted).threads),
    threads: isJson ? explain(session).threads.map(threadFiguresDocument) : [],
    findings: findingsOf(session),
  }),
};
