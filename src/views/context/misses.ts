import type { ListedMiss } from "../../analysis/context/summary.ts";
import type { CacheMiss, MissCause } from "../../model/history.ts";
import { duration } from "../kit/formats.ts";

export const CAUSE_NAMES: Record<MissCause, string> = {
  compaction: "compaction",
  fork: "fork",
  "model-change": "model changed",
  "effort-change": "effort changed",
  "instructions-change": "instructions changed",
  "tools-change": "tools changed",
  "settings-change": "settings changed",
  "reasoning-dropped": "reasoning dropped",
  "history-shrank": "history shrank",
  resume: "resumed",
  pause: "pause",
  "no-change": "provider (inferred)",
};

export const causeText = ({ cause, pauseMs }: CacheMiss): string =>
  cause === "pause" ? `pause of ${duration(pauseMs)}` : CAUSE_NAMES[cause];

/** What was cached, in words that fit under the heading "Cached". */
export function cachedPartText({ cachedUpTo: { part, turn } }: Pick<ListedMiss, "cachedUpTo">): string {
  if (part === "turn") return `up to turn ${turn?.index}`;
  if (part === "compaction") return "up to compaction";
  return part === "inherited" ? "some inherited" : part;
}
