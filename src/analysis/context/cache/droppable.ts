import type { Usage } from "../../../model/usage.ts";
import { BLOCK_TOKENS } from "./prefixes.ts";

/**
 * The reasoning and web search results since the last prompt. Many models leave them out once the user speaks again.
 * That changes the request at the place where the first of them stood, so the cache is lost from there on.
 */
export class Droppable {
  /** Their tokens within the latest request's input. */
  sentTokens = 0;
  /** The part of those that is search results. */
  private searchTokens = 0;
  /** The reasoning of the latest response, which no request has sent yet. */
  private unsentTokens = 0;
  /** The first of them stands somewhere between these two numbers of input tokens. */
  private first: { from: number; to: number } | null = null;

  /** Whether a cache of this many tokens ends before the first of them, just at it, or past it. Null if there is none. */
  placeOf(cached: number): "before" | "at" | "past" | null {
    if (!this.first) return null;
    if (cached < this.first.from - BLOCK_TOKENS) return "before";
    return cached > this.first.to + BLOCK_TOKENS ? "past" : "at";
  }

  /** The sent tokens that were dropped, if the context fell by `fall`. Search results can outlast the reasoning. */
  droppedTokens(fall: number): number {
    const reasoning = this.sentTokens - this.searchTokens;
    return fall <= reasoning + this.unsentTokens ? reasoning : this.sentTokens;
  }

  /** `fresh` says that nothing from before the request is left to drop. `beforeSearch` is given if it searched the web. */
  add({ input, reasoningOutput }: Usage, fresh: boolean, beforeSearch: number | null): void {
    // The input of a request that searched includes its results, so where they begin is known only from the one before.
    const to = Math.min(input, beforeSearch ?? input);
    const from = beforeSearch !== null && fresh ? to - this.sentTokens - this.unsentTokens : to;
    if (fresh) [this.sentTokens, this.searchTokens, this.unsentTokens, this.first] = [0, 0, 0, null];
    if (reasoningOutput > 0 || beforeSearch !== null) this.first ??= { from, to };
    this.sentTokens += this.unsentTokens + input - to;
    this.searchTokens += input - to;
    this.unsentTokens = reasoningOutput;
  }
}
