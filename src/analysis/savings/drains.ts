// What takes a share of the cost without being the user's work. No setting can be replayed for these, so they are measured.
import type { Request } from "../../model/request.ts";
import type { Thread } from "../../model/thread.ts";
import type { Turn } from "../../model/turn.ts";
import { pollingRuns } from "../context/polling.ts";
import { hasFastTier, usdAt } from "../cost/cost.ts";
import type { ReplayRules } from "./replay.ts";
import type { Scale } from "./scale.ts";
import type { Cause, ThreadWork, WorkStep } from "./work.ts";

/** A goal spins if it starts this many turns in a row, each of no more than so many requests. */
const SPINNING_GOAL = { turns: 3, requests: 2 };

/** A stop hook that sends a turn on once is doing its job. */
const LEAST_HOOK_PROMPTS = 2;

function spinningTurns(turns: readonly Turn[]): Turn[] {
  const runs: Turn[][] = [[]];
  for (const turn of turns) {
    if (turn.trigger === "goal" && turn.requests.length <= SPINNING_GOAL.requests) runs.at(-1)?.push(turn);
    else if (runs.at(-1)?.length) runs.push([]);
  }
  return runs.filter(({ length }) => length >= SPINNING_GOAL.turns).flat();
}

/** A request has one cause. What started a turn goes before what the turn did. */
export function causesOf(thread: Thread<"history">): Map<Request, Cause> {
  const causes = new Map<Request, Cause>();
  const blame = (cause: Cause, requests: readonly Request[]) => {
    for (const request of requests) causes.set(request, cause);
  };
  for (const { requests } of pollingRuns(thread)) blame("polling", requests);
  for (const { hookPrompts, requests, trigger } of thread.turns) {
    if (hookPrompts.length >= LEAST_HOOK_PROMPTS)
      blame(
        "hook",
        requests.filter(({ causedByHook }) => causedByHook),
      );
    if (trigger === "heartbeat" || trigger === "automation") blame("heartbeat", requests);
  }
  for (const { requests } of spinningTurns(thread.turns)) blame("goal", requests);
  return causes;
}

export type DrainCode = Cause | "fast-tier" | "guardian" | "subagent-model" | "read-again";

export interface DrainKind {
  code: DrainCode;
  title: string;
  /** What users have confirmed to help. Null if nothing is known to. */
  remedy: string | null;
  /** What is known besides. */
  note?: string;
  /** The share of a request's weight that is due to the drain, or else the rules under which the drain is gone. */
  measure: ((step: WorkStep, thread: ThreadWork, scale: Scale) => number) | ReplayRules;
}

const causedBy = (cause: Cause) => (step: WorkStep) => Number(step.cause === cause);

/** Where a fast tier's rates are not known, it is taken to cost twice the standard one, as it does on most models. */
const USUAL_SURCHARGE = 0.5;

function surcharge(step: WorkStep, _: ThreadWork, scale: Scale): number {
  const { settings, usage, at } = step;
  if (!usage || !hasFastTier(settings)) return 0;
  const standard = usdAt(scale.ratesOf({ ...settings, serviceTier: null }, usage.input, at), usage);
  const paid = usdAt(scale.ratesOf(settings, usage.input, at), usage);
  return paid > standard ? 1 - standard / paid : USUAL_SURCHARGE;
}

function onDearModel({ settings, at }: WorkStep, { relation, parentModel }: ThreadWork, scale: Scale): number {
  if (relation !== "subagent" || parentModel === null) return 0;
  const rateOf = (model: string | null) => scale.ratesOf({ ...settings, model }, 0, at).input;
  return Number(settings.model === parentModel || rateOf(settings.model) > rateOf(parentModel));
}

export const DRAIN_KINDS: readonly DrainKind[] = [
  {
    code: "fast-tier",
    title: "The fast tier's surcharge",
    remedy: "switch it off with /fast, or take service_tier out of config.toml",
    measure: surcharge,
  },
  {
    code: "polling",
    title: "Requests that only poll a command or a subagent",
    remedy: "ask for longer timeouts and yields, in the prompt or in AGENTS.md",
    measure: causedBy("polling"),
  },
  {
    code: "goal",
    title: "A goal that spins in short turns",
    remedy: "stop the goal while it only waits, and use an automation",
    measure: causedBy("goal"),
  },
  {
    code: "hook",
    title: "A stop hook that keeps a turn from ending",
    remedy: null,
    note: "Look at why the hook blocks again.",
    measure: causedBy("hook"),
  },
  {
    code: "heartbeat",
    title: "Heartbeats and automations",
    remedy: null,
    note: "Each run pays for its thread's whole context.",
    measure: causedBy("heartbeat"),
  },
  {
    code: "guardian",
    title: "Guardians' reviews of approvals",
    remedy: null,
    note: "approvals_reviewer turns them on.",
    measure: (_, { relation }) => Number(relation === "guardian"),
  },
  {
    code: "subagent-model",
    title: "Subagents on their parent's model or a dearer one",
    remedy: null,
    note: "You can ask for fewer, or for a cheaper model.",
    measure: onDearModel,
  },
  {
    code: "read-again",
    title: "Text that was read again while still in the context",
    remedy: null,
    measure: { keeps: ({ repeated, tokens }) => (repeated ? 0 : tokens) },
  },
];
