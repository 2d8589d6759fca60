import { type Cost, costOf, type Pricer } from "../../analysis/cost/cost.ts";
import { type Finding, type FindingCode, type Severity, severityOf } from "../../model/findings.ts";
import type { Request } from "../../model/request.ts";
import type { Source, Time } from "../../model/source.ts";
import { totalsOf } from "../../model/totals.ts";
import type { Usage } from "../../model/usage.ts";

export interface UsageTotal {
  usage: Usage;
  unrecordedRequests: number;
  /** With `--cost`. */
  cost?: Cost;
}

export interface FindingDocument {
  code: FindingCode;
  severity: Severity;
  message: string;
  source: Source;
}

export interface ReportOptions {
  content: boolean;
  price: Pricer | null;
}

export const isoTime = (time: Time): string | null => (time === null ? null : new Date(time).toISOString());

export function findingDocument(finding: Finding): FindingDocument {
  return { code: finding.code, severity: severityOf(finding), message: finding.message, source: finding.source };
}

export function usageTotal(requests: readonly Request[], price: Pricer | null): UsageTotal {
  const { usage, unrecordedRequests } = totalsOf(requests);
  return { usage, unrecordedRequests, ...(price && { cost: costOf(requests, price) }) };
}
