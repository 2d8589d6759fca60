import type { ScreenTraits } from "./origin.ts";
import type { Source } from "./source.ts";

/** Codex takes this much of every window to be instructions and tools, and leaves it out of its percentage. */
export const BASELINE_TOKENS = 12_000;

/** How full the context was, by one `token_count`. */
export interface ContextSize {
  tokens: number;
  reasoningTokens: number;
  /** The effective window, which is what Codex records. */
  window: number | null;
  /** How the Codex that began the thread turns these figures into a percentage. */
  screen: ScreenTraits;
  source: Source;
}

/** How the "context left" on Codex's screen came about. */
export interface ContextLeft {
  source: Source;
  window: number;
  /** The total of the `last_token_usage`. */
  lastTokens: number;
  /** Set for the early versions that took reasoning off the last usage. */
  reasoningLeftOut: number | null;
  exactPercent: number;
  percent: number;
  /** What `/status` showed, in the versions where it divided by the raw window and so differed from the footer. */
  status: { window: number; percent: number } | null;
  /** False if no screen of this version was seen, and the formula is that of the nearest older one. */
  formulaObserved: boolean;
  /** The default limit. The one in force is not in the rollout. */
  compactsAt: { tokens: number; percent: number };
}

/** The share of the window that is left, from 0 to 100, before Codex rounds it. */
function percentLeft(tokens: number, window: number): number {
  const usable = window - BASELINE_TOKENS;
  if (usable <= 0) return 0;
  return (100 * Math.max(0, usable - Math.max(0, tokens - BASELINE_TOKENS))) / usable;
}

/** The one formula for context left. Null if the file does not give the size of the window. */
export function explainContextLeft(context: ContextSize | null): ContextLeft | null {
  if (!context?.window) return null;
  const { tokens, window, screen, source } = context;
  const reasoningLeftOut = screen.leavesOutReasoning ? context.reasoningTokens : null;
  const exactPercent = percentLeft(tokens - (reasoningLeftOut ?? 0), window);
  const rawWindow = Math.round(window / screen.windowShare);
  const limit = Math.floor(rawWindow * screen.compactionShare);
  return {
    source,
    window,
    lastTokens: tokens,
    reasoningLeftOut,
    exactPercent,
    percent: screen.roundsDown ? Math.floor(exactPercent) : Math.round(exactPercent),
    status: screen.statusUsesRawWindow
      ? { window: rawWindow, percent: Math.round(percentLeft(tokens, rawWindow)) }
      : null,
    formulaObserved: screen.observed,
    compactsAt: { tokens: limit, percent: Math.round(percentLeft(limit, window)) },
  };
}

/** The percentage that Codex showed. */
export const contextLeft = (context: ContextSize | null): number | null => explainContextLeft(context)?.percent ?? null;
