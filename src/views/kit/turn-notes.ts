import { turnTime } from "../../analysis/time.ts";
import type { PlacedTurn } from "../../model/family.ts";
import type { Turn } from "../../model/turn.ts";
import { oneLine, paint, type Screen, truncate, wrap } from "./text.ts";
import { timeInWords } from "./time.ts";

/** What the user typed while the turn ran, a line for each message. */
export const steeringLines = (screen: Screen, { steering }: Turn): string[] =>
  steering.map((text) => truncate(`> (while it ran) ${oneLine(text)}`, screen.width));

/** How the turn's time divides, if the file has times. */
export function timeLines(screen: Screen, { thread, turn }: PlacedTurn<"calls">): string[] {
  const time = turnTime(thread, turn);
  const words = time ? timeInWords(time) : "";
  return words ? wrap(screen, words, "Time: ").map((line) => paint(screen, "dim", line)) : [];
}
