// The shapes that every command's JSON shares. Each field is named here, so that renaming one inside the program
// cannot change what programs were promised. See docs/schemas/.
import { type Cost, costOf, type Pricer, wholeCost } from "../../analysis/cost/cost.ts";
import { type Finding, type FindingCode, type Severity, severityOf } from "../../model/findings.ts";
import type { Request } from "../../model/request.ts";
import type { Source, Time } from "../../model/source.ts";
import { totalsOf } from "../../model/totals.ts";
import type { Usage } from "../../model/usage.ts";

export interface UsageDocument {
  input: number;
  cachedInput: number;
  cacheWriteInput: number;
  output: number;
  reasoningOutput: number;
  total: number;
}

export interface SourceDocument {
  file: string;
  line: number;
}

export interface CostDocument {
  /** For the tokens that have a price, which are all of them if `complete` is true. */
  usd: number;
  complete: boolean;
  pricedTokens: number;
  unpricedTokens: number;
  unpricedModels: string[];
  /** Requests at a recorded tier other than the standard one. */
  tieredRequests: number;
  /** Those of them that were priced at standard rates, since their tier's are not known. */
  tieredAtStandardRates: number;
  /** Priced tokens that cost nothing, because their model ran locally. */
  localTokens: number;
}

export interface UsageTotal {
  usage: UsageDocument;
  /** Requests whose usage is unknown. They are in no figure of `usage`. */
  unrecordedRequests: number;
  /** With `--cost`. */
  cost?: CostDocument;
}

export interface FindingDocument {
  code: FindingCode;
  severity: Severity;
  message: string;
  source: SourceDocument;
}

export interface ReportOptions {
  content: boolean;
  price: Pricer | null;
}

export const isoTime = (time: Time): string | null => (time === null ? null : new Date(time).toISOString());

export const sourceDocument = ({ file, line }: Source): SourceDocument => ({ file, line });

export function usageDocument(usage: Usage): UsageDocument {
  const { input, cachedInput, cacheWriteInput, output, reasoningOutput, total } = usage;
  return { input, cachedInput, cacheWriteInput, output, reasoningOutput, total };
}

export function costDocument(cost: Cost): CostDocument {
  return {
    usd: cost.usd,
    complete: wholeCost(cost) !== null,
    pricedTokens: cost.pricedTokens,
    unpricedTokens: cost.unpricedTokens,
    unpricedModels: cost.unpricedModels,
    tieredRequests: cost.tieredRequests,
    tieredAtStandardRates: cost.tieredAtStandardRates,
    localTokens: cost.localTokens,
  };
}

export function findingDocument(finding: Finding): FindingDocument {
  const { code, message, source } = finding;
  return { code, severity: severityOf(finding), message, source: sourceDocument(source) };
}

export function usageTotal(requests: readonly Request[], price: Pricer | null): UsageTotal {
  const { usage, unrecordedRequests } = totalsOf(requests);
  const total: UsageTotal = { usage: usageDocument(usage), unrecordedRequests };
  if (price) total.cost = costDocument(costOf(requests, price));
  return total;
}
