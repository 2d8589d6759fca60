import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../../support/durations.ts";
import { plural } from "../../../support/words.ts";
import type { ChangeKind } from "./kind.ts";

const UNITS = new Map([
  ["s", { name: "second", ms: 1000 }],
  ["m", { name: "minute", ms: MINUTE_MS }],
  ["h", { name: "hour", ms: HOUR_MS }],
  ["d", { name: "day", ms: DAY_MS }],
]);

function spanIn(value: string): { ms: number; inWords: string } | null {
  const [, amount, letter = ""] = /^(\d{1,6})(\w)$/.exec(value) ?? [];
  const unit = UNITS.get(letter);
  return unit ? { ms: Number(amount) * unit.ms, inWords: plural(Number(amount), unit.name) } : null;
}

export const NEW_THREAD: ChangeKind = {
  key: "new-thread-after",
  isSetting: false,
  takes: "a pause such as 30m or 1h, or 0s for every prompt",
  values: ["1h", "30m"],
  rules(value) {
    const span = spanIn(value);
    return span && { newThreadAfterMs: span.ms };
  },
  title(value) {
    const span = spanIn(value);
    return `Start a new thread (/new) ${span?.ms ? `after a pause of ${span.inWords}` : "for every prompt"}`;
  },
  givesUp: "all that the thread knew, so do it where the task changes",
  refetchIsMeasured: false,
};
