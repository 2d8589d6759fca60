import type { Source } from "../../model/source.ts";
import { NO_USAGE, sameUsage, type Usage } from "../../model/usage.ts";
import { entryOf, lastIndexAtMost } from "../../support/collections.ts";
import type { Moment } from "../moment.ts";
import type { Response } from "../requests/response.ts";

/** A value that Codex's running total has had. */
export class Total {
  /** The response that nothing but this line records. */
  response: Response | null = null;
  private readonly place: number;

  /** `numbers` is shared by a thread's totals. Old ones are seldom looked at, and as objects would take four times the room. */
  constructor(
    private readonly numbers: number[],
    { total, input, cachedInput, cacheWriteInput, output, reasoningOutput }: Usage,
    /** The total that this one went on from. */
    readonly parent: Total | null,
    /** The position of the event that first showed it. */
    readonly position: number,
    /** Its `last_token_usage` and line. Null for a total that others go on from, but that has no line in the file. */
    readonly last: Usage | null,
    readonly source: Source | null,
  ) {
    this.place = numbers.length;
    numbers.push(total, input, cachedInput, cacheWriteInput, output, reasoningOutput);
  }

  get tokens(): number {
    return this.numbers[this.place] ?? 0;
  }

  get usage(): Usage {
    const [total = 0, input = 0, cachedInput = 0, cacheWriteInput = 0, output = 0, reasoningOutput = 0] =
      this.numbers.slice(this.place, this.place + 6);
    return { total, input, cachedInput, cacheWriteInput, output, reasoningOutput };
  }
}

/** Every value that the running total has had. They form a chain, or a tree after a rewind or with two writers. */
export class RunningTotals {
  private readonly numbers: number[] = [];
  readonly zero = new Total(this.numbers, NO_USAGE, null, -1, null, null);
  readonly all: Total[] = [this.zero];
  private latest = this.zero;
  private latestUsage = NO_USAGE;
  private jumpedAt = -1;
  /** Filled only when a `token_count` leaves the chain, which in most files none does. */
  private readonly byTokens = new Map<number, Total[]>();
  private indexed = 0;

  /** The total that the next request is expected to add to. */
  get current(): Total {
    return this.latest;
  }

  get currentUsage(): Usage {
    return this.latestUsage;
  }

  /** The position of the last event that went on from another total than the current one. */
  get lastJump(): number {
    return this.jumpedAt;
  }

  /** Adds a total that goes on from the current one. */
  extend(usage: Usage, last: Usage | null, { source, position }: Moment): Total {
    this.latest = new Total(this.numbers, usage, this.latest, position, last, last && source);
    this.latestUsage = usage;
    this.all.push(this.latest);
    return this.latest;
  }

  /** Makes this the current total. One that was never seen is added. */
  jumpTo(usage: Usage, now: Moment): void {
    this.jumpedAt = now.position;
    this.latest = this.find(usage) ?? this.extend(usage, null, now);
    this.latestUsage = this.latest.usage;
  }

  /** The totals that were first shown at or after this position. */
  since(position: number): Total[] {
    return this.all.slice(lastIndexAtMost(this.all, (total) => total.position, position - 1) + 1);
  }

  find(usage: Usage): Total | undefined {
    if (sameUsage(usage, this.latestUsage)) return this.latest;
    for (const total of this.all.slice(this.indexed)) entryOf(this.byTokens, total.tokens, () => []).push(total);
    this.indexed = this.all.length;
    return this.byTokens.get(usage.total)?.findLast((total) => sameUsage(total.usage, usage));
  }

  /** Whether a total of another thread stands in this one too, with the same `last_token_usage`. */
  has({ usage, last }: Total): boolean {
    const known = this.find(usage)?.last;
    return Boolean(known && last && sameUsage(known, last));
  }

  leadsToCurrent(total: Total): boolean {
    let ancestor: Total | null = this.latest;
    while (ancestor && ancestor !== total && ancestor.position >= total.position) ancestor = ancestor.parent;
    return ancestor === total;
  }
}
