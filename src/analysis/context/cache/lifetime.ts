import { MINUTE_MS } from "../../../support/durations.ts";

const GPT_VERSION = /^(?:openai[/.])?gpt-(\d+)(?:\.(\d+))?/;
const O_SERIES = /^(?:openai[/.])?(?:o\d|codex-mini)/;

/**
 * How long OpenAI documents that an unused prompt stays cached, or null for a model that it says nothing of.
 *
 * - From gpt-5.6 on, `prompt_cache_options.ttl` promises 30 minutes by default.
 * - gpt-5.5 has only `prompt_cache_retention: "24h"`.
 * - Earlier models can also use `in_memory`, which lasts an hour at most. A rollout does not say which was in force.
 */
export function cacheLifetimeMs(model: string | null): number | null {
  const [, major, minor = "0"] = GPT_VERSION.exec(model ?? "") ?? [];
  if (major === undefined) return O_SERIES.test(model ?? "") ? 60 * MINUTE_MS : null;
  const version = 100 * Number(major) + Number(minor);
  if (version === 505) return 24 * 60 * MINUTE_MS;
  return (version > 505 ? 30 : 60) * MINUTE_MS;
}
