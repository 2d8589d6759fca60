// Goes through a thread's recorded work again under other rules. docs/methods.md has the method and its errors.
import { sum, type Usage, uncachedInput } from "../../model/usage.ts";
import { SIGN_IN_PAUSE_MS } from "../context/cache/cause.ts";
import { CachePlaces } from "./places.ts";
import { BYTES_IN_TOKEN, type CompactionStep, isOutput, type Part, type SampleStep, type ThreadWork } from "./work.ts";

/** What a change makes Codex or its user do. With none of these, a replay gives back what was recorded. */
export interface ReplayRules {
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

export interface ReplayedRequest {
  /** The place of its step. A compaction that the replay adds has that of the step after it. */
  place: number;
  usage: Usage | null;
  isCompaction: boolean;
}

const NEVER = Number.POSITIVE_INFINITY;

/** The most tokens of earlier prompts that a compaction keeps. */
const KEPT_PROMPTS = { remote: 64_000, local: 20_000, "local-uncached": 20_000 };

/** What is left under the rules of the parts that a step adds. */
interface Added {
  cutTokens: number;
  prompt: number;
  keptPrompts: number;
  instructions: number;
  outputBytes: number;
}

function addedUnder({ keeps }: Required<ReplayRules>, parts: readonly Part[]): Added {
  const added = { cutTokens: 0, prompt: 0, keptPrompts: 0, instructions: 0, outputBytes: 0 };
  for (const part of parts) {
    const { kind, tokens, bytes } = part;
    const kept = keeps(part);
    added.cutTokens += tokens - kept;
    if (isOutput(part)) added.outputBytes += kept === tokens ? bytes : Math.round((bytes * kept) / tokens);
    else if (kind === "prompt") added.prompt += kept;
    else if (kind === "kept-prompt") added.keptPrompts += kept;
    else if (kind !== "other") added.instructions += kept;
  }
  return added;
}

/** A recorded usage with another input. Of what is not cached, as large a share is written to the cache as was. */
function withInput(usage: Usage, input: number, cachedInput: number): Usage {
  const { output, reasoningOutput, cacheWriteInput: written } = usage;
  const wasUncached = uncachedInput(usage);
  const cacheWriteInput = wasUncached > 0 ? Math.round((written * (input - cachedInput)) / wasUncached) : written;
  // Some of these are floats to V8. In the order of keys that recorded usage has, they would box all of that too.
  return { cachedInput, input, cacheWriteInput, output, reasoningOutput, total: input + output };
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
  private ownLimit = NEVER;
  /** What a compaction leaves beside the prefix and the prompts. One that was put off shows that better than a guess. */
  private leftTokens: number;
  /** A compaction without usage is in no recorded figure, so putting it off must not add its cost. */
  private putOffWithoutUsage = false;
  private readonly requests: ReplayedRequest[] = [];
  private readonly places = new CachePlaces();

  constructor(
    private readonly work: ThreadWork,
    private readonly rules: Required<ReplayRules>,
    private readonly assumed: Assumptions,
  ) {
    this.leftTokens = assumed.summaryTokens;
  }

  run(): ReplayedRequest[] {
    this.work.steps.forEach((step, place) => {
      if (step.kind === "sample") this.sample(step, place);
      else if (step.kind === "compaction") this.recordedCompaction(step, place);
      else this.bill(place, step.usage, false);
    });
    return this.requests;
  }

  private bill(place: number, usage: Usage | null, isCompaction: boolean): void {
    this.requests.push({ place, usage, isCompaction });
  }

  private beginsThread({ pauseMs }: SampleStep | CompactionStep): boolean {
    return pauseMs !== null && pauseMs >= this.rules.newThreadAfterMs;
  }

  private recordedCompaction(step: CompactionStep, place: number): void {
    const { usage, limit } = step;
    const { compactsAt } = this.rules;
    this.context += step.context - this.recorded - addedUnder(this.rules, step.added).cutTokens;
    this.recorded = step.context;
    const dueAt = limit && (compactsAt === NEVER ? limit.inForce : Math.min(compactsAt, limit.highest));
    this.sparedCompaction = this.beginsThread(step) || (dueAt !== null && this.context < dueAt);
    if (this.sparedCompaction) {
      this.ownLimit = dueAt ?? this.ownLimit;
      this.putOffWithoutUsage = usage === null && compactsAt === NEVER;
      return;
    }
    if (!usage) {
      this.bill(place, null, true);
      return;
    }
    const input = Math.max(0, usage.input + this.context - step.context);
    this.places.add(usage.input, input);
    this.bill(place, withInput(usage, input, this.places.replayedAt(usage.cachedInput)), true);
  }

  private sample(step: SampleStep, place: number): void {
    const { usage } = step;
    const added = addedUnder(this.rules, step.added);
    const { prompt } = added;
    if (step.base === null) this.grow(step, added);
    else this.beginRecordedContext(step, step.base, added, place);

    let cached: number | null = null;
    if (this.beginsThread(step)) cached = this.beginThread(step, prompt, place);
    else if (this.isFull(step, added)) cached = this.addCompaction(step, prompt, place);
    else if (this.sparedCompaction) cached = this.cachedOfOldContext(step);

    this.places.add(step.context, this.context);
    cached = cached === null ? this.places.replayedAt(usage.cachedInput) : Math.min(cached, this.context);
    this.bill(place, withInput(usage, this.context, cached), false);
    this.recorded = step.context;
    this.prompts += prompt;
    this.lastInput = this.context;
    this.lastOutput = usage.output;
    this.sparedCompaction = false;
  }

  /**
   * For a request that sends the replay's old context where the recorded one did not. After a pause it is cold, unless
   * a compaction without usage had paid for that.
   */
  private cachedOfOldContext(step: SampleStep): number {
    return wentCold(step) && !this.putOffWithoutUsage ? Math.min(step.usage.cachedInput, this.base) : this.lastInput;
  }

  private grow({ context, dropped }: SampleStep, { cutTokens }: Added): void {
    let growth = context - this.recorded - cutTokens;
    // What the replay had cut or had lost already cannot leave its context again.
    for (const { part, since } of dropped)
      growth += part.tokens - (since < this.emptiedAt ? 0 : this.rules.keeps(part));
    this.context = Math.max(this.context + growth, Math.min(context, this.prefix));
  }

  /** At a thread's first request, and at the first after a recorded compaction. */
  private beginRecordedContext(step: SampleStep, base: number, added: Added, place: number): void {
    const { cutTokens, prompt, keptPrompts, instructions } = added;
    this.places.restart(base);
    if (this.sparedCompaction) {
      this.leftTokens = Math.max(0, step.context - cutTokens - base - instructions - keptPrompts - prompt);
      this.context += prompt;
      this.places.bridge(base, step.context, this.context);
      return;
    }
    const forgotten = Math.min(keptPrompts, this.forgottenPrompts);
    this.context = Math.max(0, step.context - cutTokens - forgotten);
    this.base = base;
    this.prefix = Math.min(this.context, base + instructions);
    this.prompts = keptPrompts - forgotten;
    this.emptiedAt = place;
    this.lastInput = 0;
    this.lastOutput = 0;
  }

  /** Codex compares the last request's total, and its guess at the outputs since, with the limit. */
  private isFull(step: SampleStep, { outputBytes }: Added): boolean {
    // Codex's own limit is known only roughly, but it did not strike at the size that this request was recorded with.
    const limit = Math.min(this.rules.compactsAt, this.context > step.context ? this.ownLimit : NEVER);
    return this.lastInput > 0 && this.lastInput + this.lastOutput + outputBytes / BYTES_IN_TOKEN >= limit;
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
    const cached = isUncached ? 0 : this.cachedOfOldContext(step);
    const summary = { ...usage, output: summaryTokens, reasoningOutput: 0 };
    this.bill(place, this.putOffWithoutUsage ? null : withInput(summary, input, Math.min(input, cached)), true);

    this.prompts = Math.min(this.prompts, KEPT_PROMPTS[compactionStyle]);
    this.empty(this.prefix + this.prompts + this.leftTokens + refetchTokens + prompt, place);
    // Earlier prompts now stand before AGENTS.md and the skills, so those are no longer cached.
    return Math.min(usage.cachedInput, step.isInFirstTurn ? this.prefix : this.base);
  }
}

/**
 * Whether the cache lost the thread's context during the pause before this request. Any other miss is an accident of
 * that one request.
 */
const wentCold = ({ pauseMs, usage }: SampleStep): boolean =>
  (pauseMs ?? 0) >= SIGN_IN_PAUSE_MS && usage.cachedInput < usage.input / 2;

const keepsAll = ({ tokens }: Part): number => tokens;

export function replay(work: ThreadWork, rules: ReplayRules, assumed: Assumptions): ReplayedRequest[] {
  const { keeps = keepsAll, compactsAt = NEVER, newThreadAfterMs = NEVER } = rules;
  return new Replay(work, { keeps, compactsAt, newThreadAfterMs }, assumed).run();
}

/** Most threads are too short for most rules. Gives a quick test of whether some rules could change this one. */
export function sensitivityOf({ steps }: ThreadWork): (rules: ReplayRules) => boolean {
  const parts: Part[] = [];
  let [fullest, longestPauseMs, lastTotal] = [0, -1, 0];
  for (const step of steps) {
    if (step.kind === "apart") continue;
    for (const part of step.added) parts.push(part);
    longestPauseMs = Math.max(longestPauseMs, step.pauseMs ?? -1);
    // Another limit can move a recorded compaction either way.
    if (step.kind === "compaction") fullest = NEVER;
    else {
      for (const { part } of step.dropped) parts.push(part);
      fullest = Math.max(fullest, lastTotal + sum(step.added, ({ bytes }) => bytes) / BYTES_IN_TOKEN);
      lastTotal = step.context + step.usage.output;
    }
  }
  return ({ keeps, compactsAt, newThreadAfterMs = NEVER }) =>
    (compactsAt !== undefined && fullest >= compactsAt) ||
    longestPauseMs >= newThreadAfterMs ||
    (keeps !== undefined && parts.some((part) => keeps(part) !== part.tokens));
}
