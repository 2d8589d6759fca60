import type { Highlight, HighlightKind, Measure } from "../../analysis/highlights.ts";
import type { MissCause } from "../../model/history.ts";
import { listed, plural } from "../../support/words.ts";
import { duration, percent } from "../kit/formats.ts";
import { type Screen, wrap } from "../kit/text.ts";

const WHOLES: Record<Measure, string> = { "uncached-input": "uncached input", tokens: "all tokens", time: "the time" };

const MISSED_AFTER: Partial<Record<MissCause, string>> = {
  pause: "a pause",
  "model-change": "a change of model",
  "effort-change": "a change of effort",
  "instructions-change": "a change of instructions",
  "tools-change": "a change of tools",
  "settings-change": "a change of settings",
  resume: "a resume",
};

const CAUSES: Record<HighlightKind, (count: number, causes: readonly MissCause[]) => string> = {
  "cache-misses": (count, causes) =>
    `${plural(count, "cache miss", "cache misses")} after ${causes.map((cause) => MISSED_AFTER[cause]).join(" or ")}`,
  polling: (count) => `${plural(count, "request")} that only polled`,
  subagents: (count) => plural(count, "child thread"),
  compactions: (count) => (count > 0 ? plural(count, "compaction") : "new context windows"),
  retries: (count) => `${plural(count, "request")} that stalled or broke off`,
  goal: (count) => `${plural(count, "turn")} that a goal started`,
  automations: (count) => `${plural(count, "turn")} that an automation started`,
  "stop-hook": (count) => `going on after ${plural(count, "prompt")} from a stop hook`,
  "fast-tier": (count) => `${plural(count, "request")} with the fast tier set`,
  "carried-context": (count) => `a large context carried into ${plural(count, "new prompt")}`,
  "cut-short": (count) => `${plural(count, "request")} that an incoming message cut short`,
  sleep: () => "the computer's sleep, by Codex's own clock",
  waits: () => "waiting for your approval or answer",
};

/** "66% of uncached input came from 28 cache misses" */
export function highlightClaim({ kind, measure, amount, whole, count, causes }: Highlight): string {
  const time = measure === "time" ? ` (${duration(amount)})` : "";
  const verb = measure === "uncached-input" ? "came from" : "went to";
  return `${percent(amount, whole)} of ${WHOLES[measure]}${time} ${verb} ${CAUSES[kind](count, causes)}`;
}

/** The claim and its turns: "…, most of all in turns 36, 12 and 35." */
export function highlightText(highlight: Highlight): string {
  const { turns, inMoreTurns } = highlight;
  const numbers = listed(turns.map(({ index }) => String(index)));
  const where = `, ${inMoreTurns ? "most of all " : ""}in ${turns.length === 1 ? "turn" : "turns"} ${numbers}`;
  return `${highlightClaim(highlight)}${turns.length > 0 ? where : ""}.`;
}

function nextCommand({ kind, measure, turns: [turn] }: Highlight, session: string): string {
  const ofTurn = turn ? ` --turn ${turn.index}` : "";
  if (measure === "time") return `inspect trace ${session}${ofTurn}`;
  if (kind === "subagents" && turn) return `inspect ${session}${ofTurn}`;
  return kind === "cache-misses" || kind === "compactions"
    ? `inspect context ${session} --verbose`
    : `inspect savings ${session}`;
}

export const highlightLines = (screen: Screen, found: readonly Highlight[], session: string): string[] =>
  found.flatMap((one) => wrap(screen, `${highlightText(one)} See \`${nextCommand(one, session)}\`.`, "* "));
