import { percentLeft } from "../../model/context-window.ts";
import type { Source } from "../../model/source.ts";
import type { Thread } from "../../model/thread.ts";
import { minorVersion } from "../../model/version.ts";

/** The versions whose screens were seen to differ from today's formula, and the first that was seen to follow it. */
const SUBTRACTS_REASONING = 47;
const RAW_WINDOW_IN_STATUS = 77;
const TODAYS_FORMULA = 98;

/** Of the model's raw window: what Codex calls the effective window, and where it compacts by default. */
const EFFECTIVE_SHARE = 0.95;
const COMPACTION_SHARE = 0.9;

/** How the percentage on Codex's screen came about. */
export interface ContextLeft {
  source: Source;
  window: number;
  /** The last count's usage. */
  lastTokens: number;
  /** Early versions took reasoning off the last usage, and cut the percentage instead of rounding it. */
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

export function contextLeftOf({ counter, codexVersion }: Thread): ContextLeft | null {
  if (!counter?.window) return null;
  const { window, finalLast, source } = counter;
  const version = minorVersion(codexVersion) ?? TODAYS_FORMULA;
  const early = version < RAW_WINDOW_IN_STATUS;
  const rawWindow = version <= SUBTRACTS_REASONING ? window : Math.round(window / EFFECTIVE_SHARE);
  const exactPercent = percentLeft(finalLast.total - (early ? finalLast.reasoningOutput : 0), window);
  const limit = Math.floor(rawWindow * COMPACTION_SHARE);
  const differs = !early && version < TODAYS_FORMULA;
  return {
    source,
    window,
    lastTokens: finalLast.total,
    reasoningLeftOut: early ? finalLast.reasoningOutput : null,
    exactPercent,
    percent: early ? Math.floor(exactPercent) : Math.round(exactPercent),
    status: differs ? { window: rawWindow, percent: Math.round(percentLeft(finalLast.total, rawWindow)) } : null,
    formulaObserved: version >= TODAYS_FORMULA || version === SUBTRACTS_REASONING || version === RAW_WINDOW_IN_STATUS,
    compactsAt: { tokens: limit, percent: Math.round(percentLeft(limit, window)) },
  };
}
