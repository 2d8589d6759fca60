import type { CachedPart } from "../../../model/history.ts";
import type { Turn } from "../../../model/turn.ts";
import { countWhile } from "../steps.ts";

/**
 * A cache keeps whole blocks and stops a little short of a request's end. In published rollouts, a hit on an earlier
 * request was up to 1,000 tokens less than that request's input.
 */
export const BLOCK_TOKENS = 1280;

interface Prefix {
  input: number;
  /** Null for a request that was copied from the parent thread. */
  turn: Turn | null;
}

/**
 * The earlier requests that the next one begins with. A request is the one before it with more items at its end, so
 * their inputs are milestones: they tell in which turn a number of cached tokens ends.
 */
export class Prefixes {
  /** Their inputs only rise. */
  private readonly stack: Prefix[] = [];
  /** The input of the thread's first request, which is little more than the instructions. */
  private opening: number | null;
  private compactedIn: Turn | null = null;

  /** A fork that only refers to its parent's file begins with history of which no milestone is known. */
  constructor(refersToParent: boolean) {
    this.opening = refersToParent ? 0 : null;
  }

  copy(): Prefixes {
    return Object.assign(new Prefixes(false), this, { stack: [...this.stack] });
  }

  add(input: number, turn: Turn | null): void {
    this.opening ??= input;
    this.cutTo(input - 1);
    this.stack.push({ input, turn });
  }

  /** Forgets the requests with more input than this, and gives the largest input that is left. */
  cutTo(input: number): number {
    while ((this.stack.at(-1)?.input ?? -1) > input) this.stack.pop();
    return this.stack.at(-1)?.input ?? 0;
  }

  install(turn: Turn): void {
    this.stack.length = 0;
    this.compactedIn = turn;
  }

  partAt(cached: number): CachedPart {
    if (cached === 0) return { part: "nothing", turn: null };
    if (cached <= (this.opening ?? cached)) return { part: "instructions", turn: null };
    const prefix = this.stack[countWhile(this.stack, ({ input }) => input <= cached + BLOCK_TOKENS) - 1];
    if (prefix) return { part: prefix.turn ? "turn" : "inherited", turn: prefix.turn };
    if (this.compactedIn) return { part: "compaction", turn: this.compactedIn };
    return { part: this.opening === 0 ? "inherited" : "instructions", turn: null };
  }
}
