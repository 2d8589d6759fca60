import type { CounterCause, CounterStep } from "../../model/counter.ts";
import type { Body } from "../../model/events.ts";
import { soundUsage } from "../../model/odd-usage.ts";
import type { Request } from "../../model/request.ts";
import type { Source } from "../../model/source.ts";
import { addsUp, hasParts, minus, NO_USAGE, plus, sameUsage, type Usage } from "../../model/usage.ts";
import type { Moment } from "../moment.ts";
import type { Response } from "../requests/response.ts";
import { RunningTotals, type Total } from "./totals.ts";

/** A request that a `token_usage_record` gave, and that the running total may yet take in. */
interface Recorded {
  request: Request;
  usage: Usage;
}

/** What a `token_count` is. */
export type Verdict =
  /** The only record of a request. If it goes on from another file, it may instead repeat that file's last line. */
  | { is: "request"; usage: Usage; total: Total; mayRepeatParent: boolean }
  /** It adds requests to the total that their `token_usage_record` has already given. */
  | { is: "recorded"; requests: Request[] }
  /** It says again what an earlier line said. */
  | { is: "repeat"; total: Total }
  /** Its `last_token_usage` is all zeros, as a proxy writes where it was given no usage. */
  | { is: "empty" }
  /** Codex's own guess at the size of the context, after a compaction or a rollback. */
  | { is: "estimate"; total: Total; isRepeated: boolean }
  /** The context was too long, and Codex overwrote the total with the size of the window. */
  | { is: "overflow" };

const outsideCounter = ({ request, usage }: Recorded): CounterStep => ({
  cause: "outside-counter",
  source: request.source,
  inTotal: minus(NO_USAGE, usage),
  inLast: -usage.total,
});

/**
 * Follows Codex's running total. A `token_count` is a request if it extends the chain: its `total_token_usage` less its
 * `last_token_usage` is the total before it. Every other `token_count` is given a cause here, and nowhere else.
 */
export class Counter {
  readonly totals = new RunningTotals();
  /** For the step of each repeated `token_count`, the line that it repeats. */
  readonly repeats = new Map<CounterStep, Source | null>();
  private readonly decided: CounterStep[] = [];
  private readonly notYetInTotal: Recorded[] = [];
  private previousLast: Usage | null = null;
  /** Whether the next `token_count` may go on from a total that stands in another file. */
  private expectsBaseline = false;

  /** Up to Codex 0.132 every second `token_count` is a repeat. It moves no total, so only explanations need its step. */
  constructor(private readonly keepsRepeats = true) {}

  /** Every way in which Codex's figures have departed from the recorded usage. */
  get steps(): CounterStep[] {
    return [...this.decided, ...this.notYetInTotal.map(outsideCounter)];
  }

  expectBaseline(): void {
    this.expectsBaseline = true;
  }

  /** Takes a `token_usage_record`, with its usage as written. */
  record(request: Request, usage: Usage): void {
    if (!request.usage) return;
    this.notYetInTotal.push({ request, usage });
    this.noteOddity(usage, request.usage, request.source);
  }

  /** What the running total has gained before this `token_count`'s own usage, if no line accounts for it. */
  gainBefore({ total, last }: Body<"count">): Usage | null {
    const { totals, notYetInTotal } = this;
    const own = hasParts(last) ? last : NO_USAGE;
    if (total.total - own.total <= totals.currentUsage.total || this.expectsBaseline) return null;
    const base = minus(total, own);
    const isRecorded = notYetInTotal.length > 1 || notYetInTotal.some(({ usage }) => !sameUsage(usage, last));
    if (isRecorded || totals.find(base)) return null;
    const gain = minus(base, totals.currentUsage);
    const isUsage = Object.values(gain).every((tokens) => tokens >= 0) && soundUsage(gain).total === gain.total;
    return isUsage ? gain : null;
  }

  /** Takes in a gain for which a request has been found. */
  takeGain(gain: Usage, response: Response, now: Moment): void {
    this.step("only-in-total", now.source, NO_USAGE, -gain.total);
    this.noteOddity(gain, soundUsage(gain), now.source);
    this.totals.extend(plus(this.totals.currentUsage, gain), null, now);
    this.paidTo(response);
  }

  /** An imported session ends with a guess at its size, which stays in the `total_tokens` of every later total. */
  countForImport({ total, last }: Body<"count">, now: Moment): void {
    this.step("imported-estimate", now.source, minus(total, this.totals.currentUsage), last.total);
    this.totals.extend(total, last, now);
  }

  /** Takes a `token_count`. `awaitsUsage` says whether a whole response is waiting for its usage. */
  count(count: Body<"count">, now: Moment, awaitsUsage: boolean): Verdict {
    const verdict = this.matchRecords(count, now) ?? this.classify(count, now, awaitsUsage);
    this.previousLast = count.last;
    this.expectsBaseline = false;
    return verdict;
  }

  /** Names the response that the latest `token_count` was found to pay for. */
  paidTo(response: Response): void {
    this.totals.current.response = response;
  }

  /** Codex 0.77 copies a reviewer's `token_count` lines, with the reviewer's own running total, into the parent's file. */
  countForReviewer({ last }: Body<"count">, { source }: Moment): void {
    this.step("review-copy", source, NO_USAGE, last.total);
  }

  /** Takes back a request that has turned out to be the parent's last `token_count`, repeated. */
  disown(total: Total): void {
    if (total.source && total.last) this.step("inherited", total.source, total.last, total.last.total);
    total.response = null;
  }

  /** Finds the records that this `token_count` adds to the total: the newest one, or the newest few. */
  private matchRecords({ total, last }: Body<"count">, now: Moment): Verdict | null {
    const { notYetInTotal, totals } = this;
    const newest = notYetInTotal.at(-1);
    if (!newest || !hasParts(total) || sameUsage(total, totals.currentUsage)) return null;
    let added = NO_USAGE;
    let first = notYetInTotal.findLastIndex(({ usage }) => {
      added = plus(added, usage);
      return addsUp(totals.currentUsage, added, total);
    });
    if (first === -1) {
      if (!sameUsage(last, newest.usage) && !totals.find(minus(total, newest.usage))) return null;
      first = notYetInTotal.length - 1;
      added = newest.usage;
    }
    const counted = notYetInTotal.splice(first);
    for (const skipped of notYetInTotal.splice(0)) this.decided.push(outsideCounter(skipped));
    this.goOnFrom(minus(total, added), now);
    if (!sameUsage(last, added)) {
      const isStale = counted.length > 1 || this.isStale(last);
      this.step(isStale ? "stale-last" : null, now.source, NO_USAGE, last.total - added.total);
    }
    totals.extend(total, last, now);
    return { is: "recorded", requests: counted.map(({ request }) => request) };
  }

  /** After `response.incomplete` the total grows, but `last_token_usage` stays what it was, be that only an estimate. */
  private isStale(last: Usage): boolean {
    const ofCurrent = this.totals.current.last;
    if (!hasParts(last) || ofCurrent === null || sameUsage(last, ofCurrent)) return true;
    return this.previousLast !== null && sameUsage(last, this.previousLast);
  }

  private classify({ total, last }: Body<"count">, now: Moment, awaitsUsage: boolean): Verdict {
    if (last.total === 0 && !hasParts(last) && sameUsage(total, this.totals.currentUsage)) return { is: "empty" };
    if (!hasParts(last)) return this.madeUp(total, last, now);
    if (addsUp(this.totals.currentUsage, last, total)) return this.request(total, last, now, false);

    const known = this.totals.find(total);
    if (known) return this.repeat(known, last, now);
    const base = minus(total, last);
    const fromAnotherFile = this.expectsBaseline && !this.totals.find(base);
    if (fromAnotherFile && (!awaitsUsage || this.notYetInTotal.length > 0)) {
      this.goOnFrom(total, now);
      this.step("inherited", now.source, NO_USAGE, last.total);
      return { is: "repeat", total: this.totals.current };
    }
    this.goOnFrom(base, now);
    return this.request(total, last, now, fromAnotherFile);
  }

  private request(total: Usage, last: Usage, now: Moment, mayRepeatParent: boolean): Verdict {
    // A provider's odd numbers still add up from line to line. Where they do not, the line was altered.
    const latest = this.decided.at(-1);
    const isAltered = latest?.cause === null && latest.source === now.source && last.total !== last.input + last.output;
    const usage = isAltered ? { ...last, total: last.input + last.output } : soundUsage(last);
    this.noteOddity(last, usage, now.source, isAltered ? null : "odd-usage");
    return { is: "request", usage, total: this.totals.extend(total, last, now), mayRepeatParent };
  }

  /** The running total holds a provider's numbers as they came. */
  private noteOddity(written: Usage, sound: Usage, source: Source, cause: CounterCause | null = "odd-usage"): void {
    if (written !== sound) this.step(cause, source, minus(written, sound), written.total - sound.total);
  }

  private repeat(known: Total, last: Usage, now: Moment): Verdict {
    if (this.expectsBaseline) this.goOnFrom(known.usage, now);
    const isSame = known.last ? sameUsage(known.last, last) : known.response !== null;
    const cause = isSame ? "repeated-count" : known.last ? null : "inherited";
    if (this.keepsRepeats || !isSame) {
      const step = this.step(cause, now.source, NO_USAGE, last.total);
      if (cause) this.repeats.set(step, known.source);
    }
    return { is: "repeat", total: known };
  }

  /** A `last_token_usage` with a total and no parts is no request's. Codex made it up. */
  private madeUp(total: Usage, last: Usage, now: Moment): Verdict {
    const { totals } = this;
    const before = totals.currentUsage;
    if (!hasParts(total) && total.total > 0 && !sameUsage(total, before) && !this.expectsBaseline) {
      this.step("overflow-fill", now.source, minus(total, before), last.total);
      totals.extend(total, last, now);
      return { is: "overflow" };
    }
    const known = totals.find(total);
    if (known?.last && sameUsage(known.last, last)) return this.repeat(known, last, now);
    // A first `token_count` with a total and no usage of its own is a baseline, whatever the header says.
    if (totals.all.length === 1) this.expectsBaseline = true;
    if (!known || this.expectsBaseline) this.goOnFrom(total, now);
    this.step("context-estimate", now.source, NO_USAGE, last.total);
    const isRepeated = this.previousLast !== null && sameUsage(last, this.previousLast);
    return { is: "estimate", total: known ?? totals.current, isRepeated };
  }

  /** Accounts for a `token_count` that goes on from this total, if that is not the current one. */
  private goOnFrom(usage: Usage, now: Moment): void {
    const before = this.totals.currentUsage;
    if (sameUsage(usage, before)) return;
    const known = this.totals.find(usage);
    const unknownCause = this.expectsBaseline ? "inherited" : null;
    this.step(known ? this.causeOfReturn(known) : unknownCause, now.source, minus(usage, before), 0);
    this.totals.jumpTo(usage, now);
  }

  /** Why the running total goes back to a value that it has had before. */
  private causeOfReturn(to: Total): CounterCause {
    if (to === this.totals.zero) return this.expectsBaseline ? "counter-rewind" : "counter-restart";
    return this.totals.leadsToCurrent(to) ? "counter-rewind" : "second-writer";
  }

  private step(cause: CounterCause | null, source: Source, inTotal: Usage, inLast: number): CounterStep {
    const step = { cause, source, inTotal, inLast };
    this.decided.push(step);
    return step;
  }
}
