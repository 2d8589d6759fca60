import sparkly from "sparkly";
import type { ObservedWindow } from "../../analysis/limits/windows.ts";
import type { Calendar } from "../../analysis/sessions/calendar.ts";
import { paint, type Screen } from "../kit/text.ts";
import { percentWords } from "./words.ts";

const ROWS = 3;
const MOST_COLUMNS = 68;

/** A chart fills its height however little the window moved, and would make a few points look like a drain. */
const LEAST_POINTS = 5;

/**
 * The percentage in each column of time, or null where it is not known. Between two equal readings it is known,
 * since it never falls within a window.
 */
function columnsOf({ points, firstAt, lastAt, firstPercent }: ObservedWindow, count: number): (number | null)[] {
  const columns = new Array<number | null>(count).fill(null);
  let [previous, highest] = [0, firstPercent];
  for (const { at, percent } of points) {
    const column = Math.round(((at - firstAt) / (lastAt - firstAt)) * (count - 1));
    if (percent <= highest) columns.fill(highest, previous, column);
    highest = Math.max(highest, percent);
    columns[column] = highest;
    previous = column;
  }
  return columns;
}

/** A window's percentage from its first reading to its last, as a stack of sparklines. Nothing if it hardly moved. */
export function limitChart(screen: Screen, window: ObservedWindow, calendar: Calendar): string[] {
  const { firstPercent, lastPercent, firstAt, lastAt } = window;
  if (lastPercent - firstPercent < LEAST_POINTS || lastAt === firstAt) return [];
  const labels = [percentWords(lastPercent), ...Array(ROWS - 2).fill(""), percentWords(firstPercent)];
  const margin = Math.max(...labels.map((label) => label.length)) + 2;
  const width = Math.min(MOST_COLUMNS, screen.width - margin - 2);
  const columns = columnsOf(window, width);

  const rows = labels.map((label, row) => {
    // How much of this row each column fills, from 0 to 1. The lowest row shows even the first percentage.
    const fills = columns.map((percent) => {
      if (percent === null) return Number.NaN;
      const fill = (ROWS * (percent - firstPercent)) / (lastPercent - firstPercent) - (ROWS - 1 - row);
      return fill > 0 || row === ROWS - 1 ? Math.min(fill, 1) : Number.NaN;
    });
    return `${label.padStart(margin)} │${paint(screen, "cyan", sparkly(fills, { minimum: 0, maximum: 1 }).trimEnd())}`;
  });
  const [from, to] = [calendar.minute(firstAt), calendar.minute(lastAt)];
  return [...rows, paint(screen, "dim", `${" ".repeat(margin + 2)}${from} ${to.padStart(width - from.length - 1)}`)];
}
