import type { UsageUpdate } from "../../model/capture.ts";
import type { CounterCause, CounterReading } from "../../model/counter.ts";
import type { Source } from "../../model/source.ts";
import type { Thread } from "../../model/thread.ts";
import { requestsOf, threadTotals } from "../../model/totals.ts";
import { hasParts, sameUsage, sum, tokensUsed, type Usage, uncachedInput } from "../../model/usage.ts";
import { groupBy } from "../../support/collections.ts";

export type FigureName =
  | "final-total"
  | "sum-of-last"
  | "tokens-used"
  | "exec-usage"
  | "cached-on-top"
  | "reasoning-on-top"
  | "both-on-top"
  | "context-size"
  | "tree-total"
  | "app-server-sum";

export type StepCode =
  | CounterCause
  | "cached-input"
  | "cached-twice"
  | "reasoning-twice"
  | "other-requests"
  | "other-threads"
  | "other-tokens"
  | "usage-replay"
  | "no-update";

export interface Step {
  code: StepCode;
  tokens: number;
  sources: Source[];
}

/** An account: value = the thread's recorded tokens + the steps' tokens + unexplained. */
export interface Figure<Name extends string = FigureName> {
  name: Name;
  value: number;
  steps: Step[];
  unexplained: number;
  /** The breaks for which no cause was found. They can cancel out, and are no less unexplained for that. */
  breaks: { tokens: number; source: Source }[];
}

/** What one line adds to a figure. */
export interface Entry {
  code: StepCode | null;
  tokens: number;
  source: Source;
}

/** The value is read from the file and the entries come from the ledger, so the remainder is a real check. */
export function account<Name extends string>(
  name: Name,
  value: number,
  recorded: number,
  entries: readonly Entry[],
): Figure<Name> {
  const steps: Step[] = [];
  const breaks: Figure["breaks"] = [];
  for (const [code, group] of groupBy(
    entries.filter(({ tokens }) => tokens !== 0),
    (entry) => entry.code,
  )) {
    if (code)
      steps.push({
        code,
        tokens: sum(group, ({ tokens }) => tokens),
        sources: [...new Set(group.map(({ source }) => source))],
      });
    else for (const { tokens, source } of group) breaks.push({ tokens, source });
  }
  return { name, value, steps, unexplained: value - recorded - sum(steps, (step) => step.tokens), breaks };
}

export const isExplained = (figure: Figure<string>): boolean => figure.unexplained === 0 && figure.breaks.length === 0;

/** Each step of the running total, as one way of reading that total sees it. */
export const counterEntries = ({ steps }: Pick<CounterReading, "steps">, tokensOf: (usage: Usage) => number): Entry[] =>
  steps.map(({ cause, source, inTotal }) => ({ code: cause, tokens: tokensOf(inTotal), source }));

export const blended = (usage: Usage): number => uncachedInput(usage) + usage.output;

function contextEntries(thread: Thread, { finalLast, source, steps }: CounterReading, recorded: number): Entry[] {
  const isRequest = requestsOf(thread.turns).some(({ usage }) => usage && sameUsage(usage, finalLast));
  if (isRequest) return [{ code: "other-requests", tokens: finalLast.total - recorded, source }];
  const cause = steps.findLast((step) => step.source === source && step.inLast !== 0)?.cause ?? null;
  return [
    { code: "other-requests", tokens: -recorded, source },
    { code: cause, tokens: finalLast.total, source },
  ];
}

function counterFigures(thread: Thread, counter: CounterReading, usage: Usage): Figure[] {
  const { finalTotal, source } = counter;
  const { total } = usage;
  const parts = (one: Usage) => one.input + one.output;
  const cached: Entry = { code: "cached-input", tokens: -usage.cachedInput, source };
  const inLast = counter.steps.map(({ cause, source, inLast }) => ({ code: cause, tokens: inLast, source }));
  return [
    account(
      "final-total",
      finalTotal.total,
      total,
      counterEntries(counter, (one) => one.total),
    ),
    account("sum-of-last", counter.sumOfLast, total, inLast),
    account("tokens-used", tokensUsed(finalTotal), total, [cached, ...counterEntries(counter, blended)]),
    account("exec-usage", parts(finalTotal), total, counterEntries(counter, parts)),
    account("context-size", counter.finalLast.total, total, contextEntries(thread, counter, total)),
  ];
}

function onTopFigures({ total, cachedInput, reasoningOutput }: Usage, source: Source): Figure[] {
  const cached: Entry = { code: "cached-twice", tokens: cachedInput, source };
  const reasoning: Entry = { code: "reasoning-twice", tokens: reasoningOutput, source };
  return [
    account("cached-on-top", total + cachedInput, total, [cached]),
    account("reasoning-on-top", total + reasoningOutput, total, [reasoning]),
    account("both-on-top", total + cachedInput + reasoningOutput, total, [cached, reasoning]),
  ];
}

export const otherThreads = (threads: readonly Thread[]): Entry[] =>
  threads.map((thread) => ({ code: "other-threads", tokens: threadTotals(thread).usage.total, source: thread.source }));

const keyOf = ({ input, cachedInput, output }: Usage): string => `${input} ${cachedInput} ${output}`;

/** Each live update pays off one recorded request. What is left over on either side is the difference. */
function updateEntries(thread: Thread, updates: readonly UsageUpdate[]): Entry[] {
  const unreported = groupBy(requestsOf(thread.turns), ({ usage }) => usage && keyOf(usage));
  const seen = new Set([
    ...unreported.keys(),
    ...requestsOf(thread.inheritance?.turns ?? []).map(({ usage }) => usage && keyOf(usage)),
  ]);
  const totals = new Set<string>();
  const entries: Entry[] = [];
  for (const { last, total, replayed, source } of updates) {
    const key = keyOf(last);
    const isNew = !replayed && hasParts(last) && !totals.has(keyOf(total));
    totals.add(keyOf(total));
    if (isNew && unreported.get(key)?.shift()) continue;
    const madeUp = hasParts(total) || total.total === 0 ? "context-estimate" : "overflow-fill";
    const code = replayed ? "usage-replay" : !hasParts(last) ? madeUp : seen.has(key) ? "repeated-count" : null;
    entries.push({ code, tokens: last.total, source });
    if (replayed) seen.add(key);
  }
  for (const { usage, source } of [...unreported.values()].flat())
    entries.push({ code: "no-update", tokens: -(usage?.total ?? 0), source });
  return entries;
}

/** Every figure that a user may hold for a thread. */
export function figuresOf(thread: Thread, children: readonly Thread[], updates: readonly UsageUpdate[]): Figure[] {
  const { usage } = threadTotals(thread);
  const last = requestsOf(thread.turns).findLast((request) => request.usage);
  const figures = thread.counter ? counterFigures(thread, thread.counter, usage) : [];
  if (last) figures.push(...onTopFigures(usage, thread.counter?.source ?? last.source));
  if (children.length > 0) {
    const entries = otherThreads(children);
    figures.push(account("tree-total", usage.total + sum(entries, ({ tokens }) => tokens), usage.total, entries));
  }
  if (updates.length > 0) {
    figures.push(
      account(
        "app-server-sum",
        sum(updates, (update) => update.last.total),
        usage.total,
        updateEntries(thread, updates),
      ),
    );
  }
  return figures;
}
