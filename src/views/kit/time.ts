// Words for times, waits and how a call went, which the report, the waterfall and the page share.
import type { TurnTime } from "../../analysis/time.ts";
import type { Interval } from "../../model/source.ts";
import { pausedMs, type ToolCall } from "../../model/tool-call.ts";
import { durationMs } from "../../model/totals.ts";
import { duration } from "./formats.ts";

/** A time that was worked out from the lines around it is marked with a tilde, and one that is unknown is `?`. */
export function timed(interval: Interval): string {
  const text = interval.timing === "unknown" ? "" : duration(durationMs(interval));
  if (text === "") return "?";
  return interval.timing === "recorded" ? text : `~${text}`;
}

const TIME_PARTS: Record<keyof TurnTime, string> = {
  modelMs: "model",
  toolsMs: "tools",
  waitingMs: "waiting for you",
  otherMs: "other",
};

/** "model 12.0s, tools 5.0s, waiting for you 14m40s, other 1.0s". A part that is nothing is left out. */
export function timeInWords(time: TurnTime): string {
  const parts = Object.keys(TIME_PARTS) as (keyof TurnTime)[];
  return parts.flatMap((part) => (time[part] > 0 ? `${TIME_PARTS[part]} ${duration(time[part])}` : [])).join(", ");
}

/** What a call waited for, and how long. */
export function waitsOf(call: ToolCall): { what: string; ms: number }[] {
  const { waitedMs, queuedMs, waitedForPerson } = call;
  const waits = [
    { what: "queued behind other calls", ms: queuedMs },
    { what: waitedForPerson ? "waited for you" : "waited to start", ms: (waitedMs ?? 0) - queuedMs },
    { what: "of that, waited for you", ms: pausedMs(call) },
  ];
  return waits.filter(({ ms }) => ms > 0);
}

/** "exit code 1" or "never ran: rejected". Empty for a call that completed. */
export function outcomeInWords({ outcome, error }: ToolCall): string {
  if (outcome === "unknown") return "no result";
  if (outcome === "not-run") return error === "failed" ? "never ran" : `never ran: ${error}`;
  return error ?? "";
}
