import { expect, onTestFinished, test, vi } from "vitest";
import { growingMissFinder } from "../../src/trace/attributes.ts";
import { DEFAULT_SPAN_OPTIONS, planSpans } from "../../src/trace/plan.ts";
import { usageOn } from "../../src/trace/span.ts";
import { linesOf, RECORDINGS, rolloutsIn } from "../support/files.js";
import { statesOf } from "../support/growing.js";
import { START } from "../support/rollout.js";

function setClock(now) {
  vi.useFakeTimers({ toFake: ["Date"], now });
  onTestFinished(() => void vi.useRealTimers());
}

const entriesOf = (thread, scope) =>
  [...planSpans([thread], DEFAULT_SPAN_OPTIONS, scope)].flatMap((plan) => plan.entries);
const tokensById = (entries) =>
  Object.fromEntries(
    entries.filter(({ span }) => usageOn(span)).map(({ span }) => [span.traceId + span.spanId, usageOn(span).total]),
  );

test.each(RECORDINGS)("sending what is final after each line gives every request one id: $name", ({ folder }) => {
  for (const file of rolloutsIn(folder)) {
    setClock(START);
    const sent = new Map();
    const findMisses = growingMissFinder();
    let last;
    for (last of statesOf(linesOf(file)))
      for (const entry of entriesOf(last, { findMisses }))
        if (entry.isFinal && !sent.has(entry.key)) sent.set(entry.key, entry);
    vi.setSystemTime(Date.parse("2100-01-01"));
    const whole = entriesOf(last);
    expect(tokensById([...sent.values(), ...whole])).toEqual(tokensById(whole));
    expect(new Set(whole.map(({ span }) => span.spanId)).size).toBe(whole.length);
    const requests = whole.filter(({ key, span }) => usageOn(span) && sent.has(key));
    expect(requests.map(({ key }) => sent.get(key).span)).toEqual(requests.map(({ span }) => span));
  }
});
