import type { Usage } from "../model/usage.ts";
import { asObject, isObject } from "./json.ts";

const isTokenCount = (value: unknown): value is number => Number.isSafeInteger(value) && Number(value) >= 0;

function usageFrom(fields: Record<keyof Usage, unknown>): Usage | null {
  const { input, output } = fields;
  if (!isTokenCount(input) || !isTokenCount(output)) return null;
  const cachedInput = fields.cachedInput ?? 0;
  const cacheWriteInput = fields.cacheWriteInput ?? 0;
  const reasoningOutput = fields.reasoningOutput ?? 0;
  const total = fields.total ?? input + output;
  const valid =
    isTokenCount(cachedInput) && isTokenCount(cacheWriteInput) && isTokenCount(reasoningOutput) && isTokenCount(total);
  return valid ? { input, cachedInput, cacheWriteInput, output, reasoningOutput, total } : null;
}

export const ROLLOUT_USAGE_KEYS = [
  "input_tokens",
  "cached_input_tokens",
  "cache_write_input_tokens",
  "output_tokens",
  "reasoning_output_tokens",
  "total_tokens",
];

export function rolloutUsage(value: unknown): Usage | null {
  if (!isObject(value)) return null;
  return usageFrom({
    input: value.input_tokens,
    cachedInput: value.cached_input_tokens,
    cacheWriteInput: value.cache_write_input_tokens,
    output: value.output_tokens,
    reasoningOutput: value.reasoning_output_tokens,
    total: value.total_tokens,
  });
}

export function appServerUsage(value: unknown): Usage | null {
  if (!isObject(value)) return null;
  return usageFrom({
    input: value.inputTokens,
    cachedInput: value.cachedInputTokens,
    cacheWriteInput: value.cacheWriteInputTokens,
    output: value.outputTokens,
    reasoningOutput: value.reasoningOutputTokens,
    total: value.totalTokens,
  });
}

export function wireUsage(value: unknown): Usage | null {
  if (!isObject(value)) return null;
  return usageFrom({
    input: value.input_tokens,
    cachedInput: asObject(value.input_tokens_details).cached_tokens,
    cacheWriteInput: asObject(value.input_tokens_details).cache_write_tokens,
    output: value.output_tokens,
    reasoningOutput: asObject(value.output_tokens_details).reasoning_tokens,
    total: value.total_tokens,
  });
}
