import { COUNTER_CAUSES } from "../../model/counter.ts";

/** Every way of counting and every step between two numbers, with its words. Each also has a row in docs/explain.md. */

export const WAYS = {
  recorded: "every recorded request, counted once",
  "final-total": "the last total_token_usage in the file",
  "sum-of-last": "every last_token_usage added up",
  "tokens-used": "what /status and the exit line show",
  "exec-usage": "input plus output as codex exec --json prints them",
  "context-size": "the size of the context now, not a lifetime total",
  "goal-tokens": "what /goal shows as used",
  "goal-own": "what /goal shows as used, in a Codex that leaves subagents out",
  ccusage: "the total that ccusage 20 shows",
  "cached-on-top": "the total with cached input added again",
  "reasoning-on-top": "the total with reasoning added again",
  "both-on-top": "the total with cached and reasoning added again",
  "tree-total": "the thread with its subagents, reviews and guardians",
  "app-server-sum": "every usage update in the capture added up",
  "sum-of-new": "each last_token_usage that came with a new running total, added up",
  "sum-of-distinct": "each last_token_usage that differs from the one before it, added up",
  "without-compactions": "every recorded request but the compactions",
  "uncached-total": "recorded uncached input plus output",
  input: "recorded input alone",
  "uncached-input": "recorded uncached input alone",
  cached: "recorded cached input alone",
  output: "recorded output alone",
} as const;

export type WayName = keyof typeof WAYS;

/** The ledger finds the causes that lie in Codex's own counter. The others come from how a figure is made. */
export const STEPS = {
  ...COUNTER_CAUSES,
  "cached-input": "cached input, left out",
  "cached-twice": "cached input, already part of input",
  "reasoning-twice": "reasoning, already part of output",
  "other-requests": "all the other requests",
  "other-threads": "the other threads' own usage",
  "other-tokens": "the other kinds of token",
  "usage-replay": "usage sent again when a client attached",
  "no-update": "requests with no live update in the capture",
  "outside-goal": "requests made while the goal was not active",
  "goal-subagents": "subagents' uncached input and output",
  "plan-mode": "requests in plan mode",
  compactions: "requests that compacted the context",
  "compressed-file": "requests in compressed files",
  "damaged-line": "requests on lines that are no valid JSON",
  "taken-for-copy": "a fork's or subagent's first requests, taken for its parent's",
  "taken-for-repeat": "requests taken for a repeat of another",
  "written-later": "requests whose token_count was written on the other side of a bound",
  "time-zone": "requests that fall on another day in that time zone",
  "whole-session": "what the same sessions used outside the period",
  "session-elsewhere": "sessions that are counted on a day outside the period",
} as const;

export type StepCode = keyof typeof STEPS;
