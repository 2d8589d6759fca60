import { CURRENT_TRAITS, type ScreenTraits, type Traits } from "../model/origin.ts";

/** The newest Codex whose recordings were compared with what was billed. Raise it after checking a new release. */
export const NEWEST_TESTED = "0.177";

/** 144 for Codex 0.144.6, and more than any of those from 1.0 on. Null for a build from source, which is 0.0.0. */
export function minorVersion(version: string | null): number | null {
  const [, major, minor] = /^(\d+)\.(\d+)/.exec(version ?? "") ?? [];
  return Number(major) * 10_000 + Number(minor) || null;
}

const isNewerThanTested = (version: string | null): boolean =>
  (minorVersion(version) ?? 0) > (minorVersion(NEWEST_TESTED) ?? 0);

/** The versions whose screens were seen to differ from today's formula, and the first that was seen to follow it. */
const SUBTRACTS_REASONING = 47;
const RAW_WINDOW_IN_STATUS = 77;
const TODAYS_FORMULA = 98;

function screenOf(version: number): ScreenTraits {
  const today = CURRENT_TRAITS.screen;
  if (version >= TODAYS_FORMULA) return today;
  const early = version < RAW_WINDOW_IN_STATUS;
  return {
    leavesOutReasoning: early,
    roundsDown: early,
    windowShare: version <= SUBTRACTS_REASONING ? 1 : today.windowShare,
    compactionShare: today.compactionShare,
    statusUsesRawWindow: !early,
    observed: version === SUBTRACTS_REASONING || version === RAW_WINDOW_IN_STATUS,
  };
}

const LAST_COMPACTING_WITHOUT_TOOLS = 160;

export function traitsOf(version: string | null): Traits {
  return {
    screen: screenOf(minorVersion(version) ?? TODAYS_FORMULA),
    localCompactionHasTools: (minorVersion(version) ?? Number.POSITIVE_INFINITY) > LAST_COMPACTING_WITHOUT_TOOLS,
    newerThanTested: isNewerThanTested(version) ? NEWEST_TESTED : null,
  };
}
