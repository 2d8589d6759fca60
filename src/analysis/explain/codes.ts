import { COUNTER_CAUSES } from "../../model/counter.ts";

// Every way of counting and every step between two numbers: the few words that `explain` prints for it, and its meaning,
// from which the reference is made.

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
  "ccusage-input": "ccusage's column Input",
  "ccusage-cache-read": "ccusage's column Cache Read",
  "ccusage-cache-create": "ccusage's column Cache Create",
  "ccusage-output": "ccusage's column Output",
  "ccusage-reasoning": "ccusage's column Reasoning",
  cost: "every recorded request at the prices of its day",
  "ccusage-cost": "ccusage's column Cost, as the prices here give it",
} as const;

export type WayName = keyof typeof WAYS;

export const WAY_MEANINGS: Record<WayName, string> = {
  recorded: "Every recorded request of the thread's own, counted once. Every account starts from it.",
  "final-total": "The last `total_token_usage` in the file, which is Codex's running total.",
  "sum-of-last": "Every `last_token_usage` in the file, added up.",
  "tokens-used": "What `/status` and the exit line show: the running total's uncached input plus output.",
  "exec-usage": "Input plus output, as `codex exec --json` prints them.",
  "context-size": "The last `last_token_usage`. It is the size of the context, and no lifetime total.",
  "goal-tokens":
    "The counter of the thread's latest goal: uncached input plus output while the goal is active, with subagents and without plan mode. Codex writes it only when the goal changes, so later requests are added to it.",
  "goal-own": "The goal's counter without subagents, as a Codex older than 0.177 may count it.",
  ccusage: "The total that ccusage 20 shows for the same files.",
  "cached-on-top": "The recorded total with cached input added a second time.",
  "reasoning-on-top": "The recorded total with reasoning added a second time.",
  "both-on-top": "The recorded total with both cached input and reasoning added a second time.",
  "tree-total": "The thread together with its subagents, reviews and guardians.",
  "app-server-sum": "Every usage update in a capture of the app server, added up. It needs `--with`.",
  "sum-of-new": "Each `last_token_usage` that came with a new running total, added up. Only `--expect` tries it.",
  "sum-of-distinct": "Each `last_token_usage` that differs from the one before, added up. Only `--expect` tries it.",
  "without-compactions": "Every recorded request but the compactions. Only `--expect` tries it.",
  "uncached-total": "Recorded uncached input plus output.",
  input: "Recorded input alone, which includes cached input. Only `--expect` tries it.",
  "uncached-input": "Recorded input without cached input. Only `--expect` tries it.",
  cached: "Recorded cached input alone. Only `--expect` tries it.",
  output: "Recorded output alone, which includes reasoning. Only `--expect` tries it.",
  "ccusage-input": "The column Input of ccusage 20, which leaves out cached input and cache writes.",
  "ccusage-cache-read": "The column Cache Read of ccusage 20, which is cached input.",
  "ccusage-cache-create": "The column Cache Create of ccusage 20, which is cache writes.",
  "ccusage-output": "The column Output of ccusage 20, which includes reasoning.",
  "ccusage-reasoning": "The column Reasoning of ccusage 20.",
  cost: "The recorded requests in dollars, as `--cost` shows them. It leaves out models that have no price.",
  "ccusage-cost":
    "The column Cost of ccusage 20: its lines at today's prices. It has a price list of its own, so it can differ.",
};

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
  "todays-prices": "today's prices in place of those of the day",
  "stand-in-model": "guardians' requests, priced as another model's",
} as const;

export type StepCode = keyof typeof STEPS;

export const STEP_MEANINGS: Record<StepCode, string> = {
  "repeated-count": "Codex wrote a `token_count` again, for example when rate limits changed.",
  "context-estimate":
    "After a compaction or a rollback, Codex wrote its guess at the context's size as a `last_token_usage`.",
  inherited: "The file, or its running total, begins with the parent's usage.",
  "counter-restart": "A resume started the running total from zero.",
  "counter-rewind": "The running total went back to an earlier value, and on from there.",
  "second-writer": "Two processes wrote the file, each with a running total of its own.",
  "stale-count": "The file's last `token_count` repeats an older total.",
  "stale-last": "After an incomplete response the total grew, while the `last_token_usage` stayed what it was.",
  "overflow-fill": "After a context overflow, Codex set the running total to the size of the window.",
  "outside-counter":
    "A request stands only in a `token_usage_record`, as a remote compaction does, or the last one before Codex was killed.",
  "only-in-total": "A request is in the running total, but its own `token_count` was never written or was removed.",
  "odd-usage": "A provider's numbers do not add up, for example because its cached tokens are not part of its input.",
  "imported-estimate":
    "For a session imported from another agent, Codex put its guess at the size into the running total.",
  "review-copy": "Codex 0.77 copied a reviewer's `token_count` lines into the parent's file.",
  "cached-input": "The figure leaves cached input out.",
  "cached-twice": "Cached input was added, though it is part of input.",
  "reasoning-twice": "Reasoning was added, though it is part of output.",
  "other-requests": "The figure covers only some of the thread's requests.",
  "other-threads": "The figure includes other threads' own usage.",
  "other-tokens": "The figure covers only one kind of token.",
  "usage-replay": "The last usage was sent again when a client attached.",
  "no-update": "The capture has no live update for a request.",
  "outside-goal": "A request was made before the goal was set, or while it was paused, blocked or complete.",
  "goal-subagents": "A goal also counts its subagents' uncached input and output.",
  "plan-mode": "A request was made in plan mode, which a goal does not count.",
  compactions: "The figure leaves out the requests that compacted the context.",
  "compressed-file": "The other tool does not read compressed rollouts, such as the `.jsonl.zst` of an older session.",
  "damaged-line": "The other tool drops a line that is no valid JSON, while `inspect` recovers the record on it.",
  "taken-for-copy": "The other tool takes a fork's or a subagent's first requests for a copy of its parent's.",
  "taken-for-repeat": "The other tool takes a request for a repeat of another with the same numbers.",
  "written-later":
    "A request ended on one side of midnight, and its `token_count` was written on the other, after a tool had run.",
  "time-zone": "A request falls on another day in the other tool's time zone.",
  "whole-session": "A thread is counted whole, with what it used outside the period.",
  "session-elsewhere": "A thread is counted whole on a day outside the period, with what it used inside it.",
  "todays-prices": "ccusage prices every request at today's rates, where `--cost` takes those of the request's day.",
  "stand-in-model": "A guardian's model has no price, and ccusage prices it as gpt-5.4 or gpt-5.6-luna.",
};

/** What a row of a bill is. `not-on-bill` has no row, and `matched` no step. */
export const BILL_CODES = {
  matched: "The row is a recorded request with the same counts, or a bucket that equals its recorded requests.",
  differs: "The row is a recorded request with other counts. The step is the bill's less the recorded.",
  unrecorded: "The row is a request that left traces in a rollout, but no usage.",
  "no-rollout": "The row is in none of the rollouts that were read.",
  gap: "The row is a bucket that does not equal its recorded requests. The step is the bill's less the recorded.",
  "not-on-bill": "Recorded requests that the bill lacks. The step is negative.",
} as const;

export type BillCode = keyof typeof BILL_CODES;

const explained = (code: BillCode, meaning: string) => ({ code, meaning, explained: true });

/** These fail `--check`. */
const unexplained = (code: BillCode, meaning: string) => ({ code, meaning, explained: false });

/** Each step between the rollouts and a bill has one of these causes. They are shown in this order. */
export const BILL_CAUSES = {
  compaction: explained("unrecorded", "A compaction whose usage Codex did not write, as remote ones before 0.160."),
  "cut-short": explained("unrecorded", "A request that Codex dropped when a message arrived."),
  interrupted: explained("unrecorded", "A request that the user interrupted. A gateway may log its own estimate."),
  "no-usage": explained("unrecorded", "A response whose stream broke, or that came without usage."),
  unfinished: explained("unrecorded", "A response in a turn that never ended."),
  prewarm: explained("no-rollout", "A request without output, with which Codex warms up a thread's connection."),
  "without-trace": unexplained(
    "no-rollout",
    "The row names a thread that was read, but no request of it fits. Ephemeral forks and background jobs leave no trace.",
  ),
  elsewhere: unexplained("no-rollout", "Another machine, program or person, or a thread that wrote no rollout."),
  "other-counts": unexplained("differs", "The bill and the rollout give one request different counts."),
  "bucket-unrecorded": explained(
    "gap",
    "The bucket has more requests than are recorded, and the rollouts show at least as many without usage in it.",
  ),
  "bucket-higher": unexplained(
    "gap",
    "The bucket has more tokens than are recorded, beyond any requests without usage.",
  ),
  "bucket-lower": unexplained("gap", "The bucket has fewer tokens than are recorded in its time."),
  "bucket-parts": unexplained("gap", "The bucket has the recorded total, but divides it otherwise."),
  "other-provider": explained(
    "not-on-bill",
    "The request ran on a local model, or through a provider of which the bill has no request.",
  ),
  "outside-bill": unexplained("not-on-bill", "The request ran before or after the time that the bill covers."),
  unbilled: unexplained("not-on-bill", "The request ran in the time that the bill covers, and has no row."),
} as const;

export type BillCause = keyof typeof BILL_CAUSES;
