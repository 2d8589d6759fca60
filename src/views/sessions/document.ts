import { type Amounts, addAmounts, type SessionRow } from "../../analysis/sessions/sessions.ts";
import { findingDocument, isoTime, type UsageTotal } from "../kit/document.ts";
import type { SessionList } from "./table.ts";

export function sessionsDocument({ by, rows, shown, findings, priced, titleOf }: SessionList, content: boolean) {
  const amounts = ({ totals, cost }: Amounts): UsageTotal & { requests: number } => ({
    usage: totals.usage,
    requests: totals.recordedRequests + totals.unrecordedRequests,
    unrecordedRequests: totals.unrecordedRequests,
    ...(priced && { cost }),
  });
  const rowDocument = (row: SessionRow) => ({
    key: row.key,
    ...amounts(row),
    sessions: row.sessions,
    threads: row.threads,
    lastActiveAt: isoTime(row.lastActiveAt || null),
    counterDiffers: row.counterDiffers,
    ...(row.root && { file: row.root.file, project: row.root.cwd, turns: row.root.turns }),
    ...(row.root && content && { title: titleOf(row) }),
  });
  return {
    schemaVersion: 1,
    ...amounts(addAmounts(rows)),
    by,
    rows: rows.slice(0, shown).map(rowDocument),
    omitted: { rows: Math.max(0, rows.length - shown), ...amounts(addAmounts(rows.slice(shown))) },
    findings: findings.map(findingDocument),
  };
}
