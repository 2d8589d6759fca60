import { describe, expect, onTestFinished, test, vi } from "vitest";
import { DEFAULT_SPAN_OPTIONS, planSpans } from "../../src/trace/plan.ts";
import { usageOn } from "../../src/trace/span.ts";
import { statesOf } from "../support/growing.js";
import { Rollout } from "../support/rollout.js";

const HOUR = 3_600_000;

function setClock(now) {
  vi.useFakeTimers({ toFake: ["Date"], now });
  onTestFinished(() => void vi.useRealTimers());
}

const entriesOf = (thread, scope) =>
  [...planSpans([thread], DEFAULT_SPAN_OPTIONS, scope)].flatMap((plan) => plan.entries);
describe("the spans that are final", () => {
  function finalIn(rollout, restMs = 0) {
    setClock(rollout.time + restMs);
    const [thread] = [...statesOf(rollout.lines)].slice(-1);
    return entriesOf(thread).flatMap(({ span, isFinal }) => (isFinal ? [usageOn(span)?.total ?? span.name] : []));
  }
  const calling = () => new Rollout().turn().call("c1").count([100, 10], [100, 10]).result("c1");
  const [TURN, TOOL] = ["invoke_agent codex", "execute_tool exec_command"];

  test("in a running turn: a request once it has usage and a call, and its tool once the next request has begun", () => {
    expect(finalIn(new Rollout().turn().call("c1"))).toEqual([]);
    expect(finalIn(calling())).toEqual([110]);
    expect(finalIn(calling().answer().count([300, 30], [200, 20]))).toEqual([110, TOOL]);
  });

  test("in a turn that never ends: all, after a day or once a later turn has ended", () => {
    expect(finalIn(calling(), 23 * HOUR)).toEqual([110]);
    expect(finalIn(calling(), 24 * HOUR)).toEqual([TURN, 110, TOOL]);
    expect(finalIn(calling().chat([300, 30], [200, 20]))).toEqual([TURN, 110, TOOL, TURN, 220]);
  });

  test("not an interrupted request whose usage the next running total may show", () => {
    const interrupted = () => calling().call("c2").abort();
    expect(finalIn(interrupted())).toEqual([TURN, 110, TOOL, TOOL]);
    expect(finalIn(interrupted().chat([600, 60], [300, 30]))).toEqual([TURN, 110, TOOL, 220, TOOL, TURN, 330]);
  });
});
