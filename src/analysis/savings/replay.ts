// Goes through a thread's recorded work again under other rules. docs/savings.md has the method and its errors.
import { sum, type Usage, uncachedInput } from "../../model/usage.ts";
import { MINUTE_MS } from "../../support/durations.ts";
import {
  BYTES_IN_TOKEN,
  type CompactionStep,
  isOutput,
  type Part,
  type SampleStep,
  type Step,
  type ThreadWork,
} from "./work.ts";

/** What a change makes Codex or its user do. With none of these, a replay gives back what was recorded. */
export interface Rules {
  /** The tokens that are left of a part. */
  keeps?: (part: Part) => number;
  compactsAt?: number;
  /** A prompt after a pause of at least this begins a new thread. */
  newThreadAfterMs?: number;
}

/** What a replay has to assume of a compaction that it adds. */
export interface Assumptions {
  summaryTokens: number;
  /** What the model then reads again. */
  refetchTokens: number;
}

/** Is told of each request of a replay. One that the replay adds comes with the step that it stands before. */
export type Bill = (step: Step, usage: Usage | null, isCompaction: boolean) => void;

/** The most tokens of earlier prompts that a compaction keeps. */
const KEPT_PROMPTS = { remote: 64_000, local: 20_000, "local-uncached": 20_000 };

/** From here on published rollouts miss the cache more and more often. A miss after less is an accident of one request. */
const CACHE_FADES_MS = 5 * MINUTE_MS;

const isPrompt = ({ kind }: Part): boolean => kind === "prompt";
const isKeptPrompt = ({ kind }: Part): boolean => kind === "kept-prompt";
const isInstructions = ({ kind }: Part): boolean =>
  kind === "instructions" || kind === "agents-md" || kind === "skills";

/** A recorded usage with another input. Of what is not cached, as large a share is written to the cache as was. */
function withInput(usage: Usage, input: number, cachedInput: number): Usage {
  const { output, reasoningOutput } = usage;
  const [was, now] = [uncachedInput(usage), input - cachedInput];
  const cacheWriteInput = was > 0 ? Math.round((usage.cacheWriteInput * now) / was) : usage.cacheWriteInput;
  return { input, cachedInput, cacheWriteInput, output, reasoningOutput, total: input + output };
}

/**
 * A cache holds a request from its start up to some place. This pairs places in the recorded context with the same
 * places in the replayed one, so that a hit or a miss ends at the same item in both.
 */
class Places {
  private recorded = [0];
  private replayed = [0];

  /** Only the base is the same in both contexts. */
  restart(base: number): void {
    this.recorded = [0, base];
    this.replayed = [0, base];
  }

  add(recorded: number, replayed: number): void {
    while (this.recorded.length > 1 && (this.recorded.at(-1) ?? 0) >= recorded) {
      this.recorded.pop();
      this.replayed.pop();
    }
    this.recorded.push(recorded);
    this.replayed.push(replayed);
  }

  replayedAt(place: number): number {
    const { recorded, replayed } = this;
    let at = recorded.length - 1;
    const [end = 0, replayedEnd = 0] = [recorded[at], replayed[at]];
    if (place >= end) return replayedEnd + place - end;
    while (at > 1 && (recorded[at - 1] ?? 0) >= place) at--;
    const [from, to] = [recorded[at - 1] ?? 0, recorded[at] ?? 0];
    const [replayedFrom, replayedTo] = [replayed[at - 1] ?? 0, replayed[at] ?? 0];
    return Math.min(
      replayedEnd,
      Math.round(replayedFrom + ((place - from) * (replayedTo - replayedFrom)) / (to - from)),
    );
  }
}

class Replay {
  /** The size of the context, as it was recorded and as it is in the replay. */
  private recorded = 0;
  private context = 0;
  /** The tools and base instructions, and those together with AGENTS.md, the skills and the environment. */
  private base = 0;
  private prefix = 0;
  private prompts = 0;
  /** The prompts that the recorded thread still had, and a new one has not. */
  private forgottenPrompts = 0;
  private lastInput = 0;
  private lastOutput = 0;
  /** The place of the step at which the replay last emptied its context. */
  private emptiedAt = 0;
  /** The recorded context was just replaced, and the replayed one was not. */
  private sparedCompaction = false;
  /** Codex's own limit matters only once a recorded compaction has been put off. */
  private limit: number;
  private readonly places = new Places();
  private readonly keeps: (part: Part) => number;

  constructor(
    private readonly work: ThreadWork,
    private readonly rules: Rules,
    private readonly assumed: Assumptions,
    private readonly bill: Bill,
  ) {
    this.limit = rules.compactsAt ?? Number.POSITIVE_INFINITY;
    this.keeps = rules.keeps ?? (({ tokens }) => tokens);
  }

  run(): void {
    this.work.steps.forEach((step, place) => {
      if (step.kind === "sample") this.sample(step, place);
      else if (step.kind === "compaction") this.recordedCompaction(step);
      else this.bill(step, step.usage, false);
    });
  }

  private keptOf(parts: readonly Part[], test: (part: Part) => boolean): number {
    let tokens = 0;
    for (const part of parts) if (test(part)) tokens += this.keeps(part);
    return tokens;
  }

  private cutFrom(parts: readonly Part[]): number {
    let tokens = 0;
    for (const part of parts) tokens += part.tokens - this.keeps(part);
    return tokens;
  }

  private beginsThread({ pauseMs }: SampleStep | CompactionStep): boolean {
    return pauseMs !== null && pauseMs >= (this.rules.newThreadAfterMs ?? Number.POSITIVE_INFINITY);
  }

  private recordedCompaction(step: CompactionStep): void {
    const { usage, limit } = step;
    const { compactsAt } = this.rules;
    this.context += step.context - this.recorded - this.cutFrom(step.added);
    this.recorded = step.context;
    const dueAt = limit && (compactsAt === undefined ? limit.inForce : Math.min(compactsAt, limit.highest));
    this.sparedCompaction = this.beginsThread(step) || (dueAt !== null && this.context < dueAt);
    if (this.sparedCompaction) {
      this.limit = dueAt ?? this.limit;
      return;
    }
    if (!usage) {
      this.bill(step, null, true);
      return;
    }
    const input = Math.max(0, usage.input + this.context - step.context);
    this.places.add(usage.input, input);
    this.bill(step, withInput(usage, input, this.places.replayedAt(usage.cachedInput)), true);
  }

  private sample(step: SampleStep, place: number): void {
    const { usage } = step;
    const prompt = this.keptOf(step.added, isPrompt);
    const wasSpared = this.sparedCompaction;
    if (step.base === null) this.grow(step);
    else this.beginRecordedContext(step, step.base, prompt, place);

    let cached: number | null = null;
    if (this.beginsThread(step)) cached = this.beginThread(step, prompt, place);
    else if (this.isFull(step)) cached = this.addCompaction(step, prompt, place);
    else if (wasSpared) cached = wentCold(step) ? Math.min(usage.cachedInput, this.base) : this.lastInput;

    this.places.add(step.context, this.context);
    cached = cached === null ? this.places.replayedAt(usage.cachedInput) : Math.min(cached, this.context);
    this.bill(step, withInput(usage, this.context, cached), false);
    this.recorded = step.context;
    this.prompts += prompt;
    this.lastInput = this.context;
    this.lastOutput = usage.output;
    this.sparedCompaction = false;
  }

  private grow({ context, added, dropped }: SampleStep): void {
    let growth = context - this.recorded - this.cutFrom(added);
    // What the replay had cut or had lost already cannot leave its context again.
    for (const { part, since } of dropped) growth += part.tokens - (since < this.emptiedAt ? 0 : this.keeps(part));
    this.context = Math.max(this.context + growth, Math.min(context, this.prefix));
  }

  /** At a thread's first request, and at the first after a recorded compaction. */
  private beginRecordedContext(step: SampleStep, base: number, prompt: number, place: number): void {
    this.places.restart(base);
    if (this.sparedCompaction) {
      this.context += prompt;
      return;
    }
    const keptPrompts = this.keptOf(step.added, isKeptPrompt);
    const forgotten = Math.min(keptPrompts, this.forgottenPrompts);
    this.context = Math.max(0, step.context - this.cutFrom(step.added) - forgotten);
    this.base = base;
    this.prefix = Math.min(this.context, base + this.keptOf(step.added, isInstructions));
    this.prompts = keptPrompts - forgotten;
    this.emptiedAt = place;
    this.lastInput = 0;
    this.lastOutput = 0;
  }

  /** Codex compares the last request's total, and its guess at the outputs since, with the limit. */
  private isFull({ added }: SampleStep): boolean {
    if (this.limit === Number.POSITIVE_INFINITY || this.lastInput === 0) return false;
    const bytes = sum(added, (part) => (isOutput(part) ? (part.bytes * this.keeps(part)) / (part.tokens || 1) : 0));
    return this.lastInput + this.lastOutput + bytes / BYTES_IN_TOKEN >= this.limit;
  }

  private empty(context: number, place: number): void {
    this.context = context;
    this.emptiedAt = place;
    this.places.restart(this.base);
  }

  /** Gives the cached tokens of the request that follows. Any thread begins with the same prefix. */
  private beginThread({ usage }: SampleStep, prompt: number, place: number): number {
    this.forgottenPrompts += this.prompts;
    this.prompts = 0;
    this.empty(this.prefix + prompt, place);
    return Math.min(usage.cachedInput, this.prefix);
  }

  /** Gives the cached tokens of the request that follows. */
  private addCompaction(step: SampleStep, prompt: number, place: number): number {
    const { summaryTokens, refetchTokens } = this.assumed;
    const { compactionStyle } = this.work;
    const { usage } = step;
    const isUncached = compactionStyle === "local-uncached";
    const input = Math.max(0, this.context - prompt - (isUncached ? this.base : 0));
    const cached = isUncached ? 0 : wentCold(step) ? Math.min(usage.cachedInput, this.base) : this.lastInput;
    const summary = { ...usage, output: summaryTokens, reasoningOutput: 0 };
    this.bill(step, withInput(summary, input, Math.min(input, cached)), true);

    this.prompts = Math.min(this.prompts, KEPT_PROMPTS[compactionStyle]);
    this.empty(this.prefix + this.prompts + summaryTokens + refetchTokens + prompt, place);
    // Earlier prompts now stand before AGENTS.md and the skills, so those are no longer cached.
    return Math.min(usage.cachedInput, step.isInFirstTurn ? this.prefix : this.base);
  }
}

/** Whether the cache lost the thread's context during the pause before this request. */
const wentCold = ({ pauseMs, usage }: SampleStep): boolean =>
  (pauseMs ?? 0) >= CACHE_FADES_MS && usage.cachedInput < usage.input / 2;

export function replay(work: ThreadWork, rules: Rules, assumed: Assumptions, bill: Bill): void {
  new Replay(work, rules, assumed, bill).run();
}
