import type { LimitMove } from "../../analysis/limits/moves.ts";
import { GENERAL_LIMIT } from "../../model/limits.ts";
import { groupBy } from "../../support/collections.ts";
import { listed, plural } from "../../support/words.ts";

/** The wording of limits, as plain text, which the terminal, the report and the page share. */

type Named = Pick<LimitMove, "limitId" | "limitName" | "minutes">;

const HOUR = 60;
const DAY = 24 * HOUR;
const LENGTHS: Record<number, string> = { [DAY]: "daily", [7 * DAY]: "weekly", [30 * DAY]: "monthly" };

/** Early versions give 299 and 10,079 minutes. */
export const hasLength = ({ minutes }: Pick<Named, "minutes">, length: number): boolean =>
  minutes !== null && Math.abs(minutes - length) <= 1;

function lengthWords(minutes: number): string {
  const hours = Math.round(minutes / HOUR);
  if (hours === 0 || !hasLength({ minutes }, hours * HOUR)) return `${minutes}-minute`;
  return LENGTHS[hours * HOUR] ?? (hours % 24 === 0 ? `${hours / 24}-day` : `${hours}-hour`);
}

/** "5-hour limit", "weekly limit", or "weekly codex_spark limit" for a model with a limit of its own. */
export function limitName({ limitId, limitName, minutes }: Named): string {
  const own = limitId === GENERAL_LIMIT ? null : (limitName ?? limitId);
  return [minutes === null ? null : lengthWords(minutes), own, "limit"].filter(Boolean).join(" ");
}

/** Real percentages are whole numbers, but Codex keeps a fraction if it is sent one. */
export const percentWords = (percent: number): string => `${Number(percent.toFixed(1))}%`;

type Moved = Pick<LimitMove, "firstPercent" | "lastPercent">;

/** "52% → 64%", or "52%" if it did not move. */
export const moveWords = ({ firstPercent, lastPercent }: Moved): string =>
  [...new Set([firstPercent, lastPercent].map(percentWords))].join(" → ");

/** The windows of one limit that are listed one by one. A session that is resumed for weeks sees dozens. */
const WINDOWS_LISTED = 3;

/** "5-hour limit 52% → 64%, weekly limit 40% → 43%", or nothing if there are no readings. */
export function movesWords(moves: readonly LimitMove[]): string {
  const limits = [...groupBy(moves, limitName)].map(([name, windows]) => {
    const shown = windows.slice(-WINDOWS_LISTED).map(moveWords);
    const earlier = windows.length - shown.length;
    const parts = earlier > 0 ? [plural(earlier, "earlier window"), ...shown] : shown;
    return windows.length === 1 ? `${name} ${parts[0]}` : `${name} ${listed(parts)}`;
  });
  return limits.join(moves.length > limits.length ? "; " : ", ");
}
