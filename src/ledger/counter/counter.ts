import type { CounterCause, CounterReading, CounterStep } from "../../model/counter.ts";
import type { Body } from "../../model/events.ts";
import type { Request } from "../../model/request.ts";
import type { Source } from "../../model/source.ts";
import { hasParts, minus, NO_USAGE, plus, sameUsage, type Usage } from "../../model/usage.ts";
import { entryOf } from "../../support/collections.ts";

/** A value that the running total has had. With rewinds and second writers, the states form a tree. */
export interface CounterState {
  /** The place in the order of first appearance. */
  readonly order: number;
  readonly total: Usage;
  /** Null for a baseline, whose own count is not in the file. */
  readonly last: Usage | null;
  readonly parent: CounterState | null;
  readonly source: Source | null;

  /** The request that only this count records. */
  request: Request | null;
}

/** A request that a `token_usage_record` gave, and that the running total may yet take in. */
export interface RecordedRequest {
  request: Request;
  usage: Usage;
}

export type Verdict =
  /** The count is the only record of a request. It is doubtful if it may also be the parent's last count, repeated. */
  | { is: "request"; state: CounterState; doubtful: boolean }
  | { is: "recorded"; requests: Request[] }
  | { is: "repeat" | "estimate" | "overflow" };

const REPEAT: Verdict = { is: "repeat" };

const outsideCounter = ({ request, usage }: RecordedRequest): CounterStep => ({
  cause: "outside-counter",
  source: request.source,
  inTotal: minus(NO_USAGE, usage),
  inLast: -usage.total,
});

/**
 * Follows Codex's running total. A count is a request if it extends the chain: its total less its last usage is the
 * total before it. Every other count is given a cause here, and nowhere else.
 */
export class Counter {
  readonly states: CounterState[] = [];
  position: CounterState;
  /** How many states there were when a count last went on from another than the latest. */
  lastJump = -1;
  /** The earlier state that each repeated count repeats. */
  readonly repeats = new Map<CounterStep, CounterState>();
  private readonly zero: CounterState;
  /** Filled only when a count leaves the chain, which in most files none does. */
  private readonly byTokens = new Map<number, CounterState[]>();
  private indexed = 0;
  private readonly steps: CounterStep[] = [];
  private uncounted: RecordedRequest[] = [];
  private final: Body<"count"> | null = null;
  private finalSource: Source | null = null;
  private finalIsReviews = false;
  private sumOfLast = 0;
  private continues = false;
  private awaitsSilentRequest = false;

  constructor() {
    this.zero = this.add(NO_USAGE, null, null, null);
    this.position = this.zero;
  }

  /** The next count may go on from a total that stands in another file. */
  expectBaseline(): void {
    this.continues = true;
  }

  /** Codex 0.34 adds a compaction to the running total, and writes no count for it. */
  expectSilentRequest(): void {
    this.awaitsSilentRequest = true;
  }

  record(recorded: RecordedRequest): void {
    this.uncounted.push(recorded);
  }

  /** Codex 0.77 copies a reviewer's counts, with the reviewer's own running total, into the parent's file. */
  countForReviewer(count: Body<"count">, source: Source): void {
    this.see(count, source, true);
    this.step("review-copy", source, NO_USAGE, count.last.total);
  }

  /** `responded` says whether a response is waiting for its usage. */
  count(count: Body<"count">, source: Source, responded: boolean): Verdict {
    const verdict =
      (this.uncounted.length > 0 && this.matchRecords(count, source)) || this.classify(count, source, responded);
    this.see(count, source, false);
    this.continues = false;
    this.awaitsSilentRequest = false;
    return verdict;
  }

  /** Takes back a doubtful request, which has turned out to be the parent's. */
  disown(state: CounterState): void {
    if (state.source && state.last) this.step("inherited", state.source, state.last, state.last.total);
    state.request = null;
  }

  knows({ total, last }: CounterState): boolean {
    const known = this.find(total)?.last;
    return Boolean(known && last && sameUsage(known, last));
  }

  reading(): CounterReading | null {
    const { final, finalSource: source } = this;
    if (!final || !source) return null;
    const steps = [...this.steps, ...this.uncounted.map(outsideCounter)];
    if (!sameUsage(final.total, this.position.total)) {
      const cause = this.finalIsReviews ? "review-copy" : "stale-count";
      steps.push({ cause, source, inTotal: minus(final.total, this.position.total), inLast: 0 });
    }
    return {
      finalTotal: final.total,
      finalLast: final.last,
      window: final.window,
      source,
      sumOfLast: this.sumOfLast,
      steps,
    };
  }

  private see(count: Body<"count">, source: Source, isReviews: boolean): void {
    this.final = count;
    this.finalSource = source;
    this.finalIsReviews = isReviews;
    this.sumOfLast += count.last.total;
  }

  /** Finds the records that this count adds to the total: the newest one, or the newest few. */
  private matchRecords({ total, last }: Body<"count">, source: Source): Verdict | null {
    const newest = this.uncounted.at(-1);
    if (!newest || !hasParts(total) || sameUsage(total, this.position.total)) return null;
    let added = NO_USAGE;
    let first = this.uncounted.findLastIndex(({ usage }) => {
      added = plus(added, usage);
      return sameUsage(minus(total, added), this.position.total);
    });
    if (first === -1) {
      if (!sameUsage(last, newest.usage) && !this.find(minus(total, newest.usage))) return null;
      first = this.uncounted.length - 1;
      added = newest.usage;
    }
    const counted = this.uncounted.splice(first);
    this.steps.push(...this.uncounted.splice(0).map(outsideCounter));
    this.moveTo(minus(total, added), source);
    if (!sameUsage(last, added)) {
      // After `response.incomplete` the total grows, but the last usage stays what it was, be that only an estimate.
      const earlier = [this.position.last, this.final?.last];
      const stale =
        counted.length > 1 || !hasParts(last) || earlier.some((one) => one === null || (one && sameUsage(last, one)));
      this.step(stale ? "stale-last" : null, source, NO_USAGE, last.total - added.total);
    }
    this.position = this.add(total, last, this.position, source);
    return { is: "recorded", requests: counted.map(({ request }) => request) };
  }

  private classify({ total, last }: Body<"count">, source: Source, responded: boolean): Verdict {
    const before = this.position.total;
    if (!hasParts(last)) return this.madeUp(total, last, source);
    const extendsChain =
      total.total - last.total === before.total &&
      total.input - last.input === before.input &&
      total.output - last.output === before.output &&
      total.cachedInput - last.cachedInput === before.cachedInput;
    if (extendsChain) return this.request(total, last, source, false);

    const known = this.find(total);
    if (known) return this.repeat(known, last, source);
    const base = minus(total, last);
    const fromElsewhere = this.continues && !this.find(base);
    if (fromElsewhere && (!responded || this.uncounted.length > 0)) {
      this.moveTo(total, source);
      this.step("inherited", source, NO_USAGE, last.total);
      return REPEAT;
    }
    this.moveTo(base, source);
    return this.request(total, last, source, fromElsewhere);
  }

  private request(total: Usage, last: Usage, source: Source, doubtful: boolean): Verdict {
    const excess = last.total - last.input - last.output;
    if (excess !== 0) this.step(null, source, { ...NO_USAGE, total: excess }, excess);
    this.position = this.add(total, last, this.position, source);
    return { is: "request", state: this.position, doubtful };
  }

  private repeat(known: CounterState, last: Usage, source: Source): Verdict {
    if (this.continues) this.moveTo(known.total, source);
    const cause = known.last ? (sameUsage(known.last, last) ? "repeated-count" : null) : "inherited";
    const step = this.step(cause, source, NO_USAGE, last.total);
    if (cause) this.repeats.set(step, known);
    return REPEAT;
  }

  /** A last usage with a total and no parts is Codex's own: a guess at the context, or the fill after an overflow. */
  private madeUp(total: Usage, last: Usage, source: Source): Verdict {
    const { position } = this;
    if (!hasParts(total) && total.total > 0 && !sameUsage(total, position.total) && !this.continues) {
      this.step("overflow-fill", source, minus(total, position.total), last.total);
      this.position = this.add(total, last, position, source);
      return { is: "overflow" };
    }
    const known = this.find(total);
    if (known?.last && sameUsage(known.last, last)) return this.repeat(known, last, source);
    // A first count with a total and no usage of its own is a baseline, whatever the header says.
    if (this.states.length === 1) this.continues = true;
    if (!known || this.continues) this.moveTo(total, source);
    this.step("context-estimate", source, NO_USAGE, last.total);
    return { is: "estimate" };
  }

  /** Accounts for a count that goes on from somewhere other than the total before it. */
  private moveTo(total: Usage, source: Source): void {
    const from = this.position;
    if (sameUsage(total, from.total)) return;
    const known = this.find(total);
    this.lastJump = this.states.length;
    const silent = this.awaitsSilentRequest && total.total > from.total.total ? "only-in-total" : null;
    const cause = known ? this.causeOfJump(known) : this.continues ? "inherited" : silent;
    this.step(cause, source, minus(total, from.total), 0);
    this.position = known ?? this.add(total, null, from, null);
  }

  private causeOfJump(to: CounterState): CounterCause {
    if (to === this.zero) return this.continues ? "counter-rewind" : "counter-restart";
    let ancestor: CounterState | null = this.position;
    while (ancestor && ancestor.order > to.order) ancestor = ancestor.parent;
    return ancestor === to ? "counter-rewind" : "second-writer";
  }

  private step(cause: CounterCause | null, source: Source, inTotal: Usage, inLast: number): CounterStep {
    const step = { cause, source, inTotal, inLast };
    this.steps.push(step);
    return step;
  }

  private find(total: Usage): CounterState | undefined {
    if (sameUsage(total, this.position.total)) return this.position;
    for (const state of this.states.slice(this.indexed))
      entryOf(this.byTokens, state.total.total, () => []).push(state);
    this.indexed = this.states.length;
    return this.byTokens.get(total.total)?.findLast((state) => sameUsage(state.total, total));
  }

  private add(total: Usage, last: Usage | null, parent: CounterState | null, source: Source | null): CounterState {
    const state = { order: this.states.length, total, last, parent, source, request: null };
    this.states.push(state);
    return state;
  }
}
