import { type Amounts, addAmounts, type SessionRow } from "../../analysis/sessions/sessions.ts";
import { costDocument, findingDocument, isoTime, usageDocument } from "../kit/document.ts";
import { isUnknown, requestCount } from "../kit/requests.ts";
import type { SessionList } from "./list.ts";

const boundDocument = (time: number): string | null => (Number.isFinite(time) ? isoTime(time) : null);

/** See docs/sessions.md. A field that is undefined is left out. */
export function sessionsDocument({ by, rows, shown, period, findings, priced, titles }: SessionList) {
  const amountsDocument = ({ totals, cost }: Amounts) => ({
    usage: usageDocument(totals.usage),
    requests: requestCount(totals),
    unrecordedRequests: totals.unrecordedRequests,
    usageUnknown: isUnknown(totals),
    cost: priced ? costDocument(cost) : undefined,
  });
  const rowDocument = (row: SessionRow) => ({
    key: row.key,
    ...amountsDocument(row),
    sessions: row.sessions,
    threads: row.threads,
    lastActiveAt: isoTime(row.lastActiveAt || null),
    counterDiffers: row.counterDiffers,
    file: row.root?.file,
    project: row.root?.cwd,
    turns: row.root?.turns,
    title: titles?.get(row.key),
  });
  return {
    schemaVersion: 1,
    ...amountsDocument(addAmounts(rows)),
    by,
    since: boundDocument(period.from),
    until: boundDocument(period.to),
    rows: rows.slice(0, shown).map(rowDocument),
    omitted: { rows: Math.max(0, rows.length - shown), ...amountsDocument(addAmounts(rows.slice(shown))) },
    findings: findings.map(findingDocument),
  };
}
