import { type ContextAnalysis, carriedByTurn } from "../../analysis/context/context.ts";
import type { Finding } from "../../model/findings.ts";
import { requestsOf } from "../../model/totals.ts";
import { findingDocument, type ReportOptions, usageTotal } from "../kit/document.ts";

function threadDocument(analysis: ContextAnalysis, { content, price }: ReportOptions) {
  return {
    id: analysis.thread.id,
    ...usageTotal(requestsOf(analysis.turns), price),
    categories: analysis.categories,
    turns: carriedByTurn(analysis.samples).map(({ turn, carried }) => ({ index: turn.index, carried })),
    items: analysis.items.map(({ category, tokens, carriedTokens, requests, source, turn, call, label }) => ({
      category,
      tokens,
      carriedTokens,
      requests,
      source,
      turnIndex: turn?.index || null,
      tool: call?.name ?? null,
      ...(content && { command: call?.command ?? null, label }),
    })),
    compactions: analysis.compactions.map(
      ({ turn, compaction: { request, install, contextBefore }, nextInput, kept }) => ({
        turnIndex: turn.index,
        installed: install !== null,
        usage: request.usage,
        contextBefore,
        estimatedTokens: install?.estimatedTokens ?? null,
        nextInput,
        kept,
        source: install?.source ?? request.source,
      }),
    ),
    polling: analysis.polling.map(({ turn, call, source, requests, inputTokens }) => ({
      turnIndex: turn.index,
      tool: call?.name ?? null,
      requests: requests.length,
      inputTokens,
      source,
    })),
    cacheMisses: analysis.cacheMisses.map(({ turn, request, uncachedTokens, cause, pauseMs }) => ({
      turnIndex: turn.index,
      uncachedTokens,
      cause,
      pauseMs,
      source: request.source,
    })),
  };
}

export function contextDocument(
  analyses: readonly ContextAnalysis[],
  findings: readonly Finding[],
  options: ReportOptions,
) {
  return {
    schemaVersion: 1,
    threads: analyses.map((analysis) => threadDocument(analysis, options)),
    findings: findings.map(findingDocument),
  };
}
