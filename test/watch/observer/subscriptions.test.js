import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Subscriptions } from "../../../src/watch/observer/subscriptions.ts";

const tick = (ms = 5) => new Promise((resolve) => setTimeout(resolve, ms));

beforeEach(() => void vi.useFakeTimers({ toFake: ["Date"], now: 1000 }));
afterEach(() => void vi.useRealTimers());

/** Each subscribe waits until the test answers it. */
function subscribing() {
  const [asked, answers, periods] = [[], [], []];
  const connection = {
    subscribe() {
      asked.push("subscribe");
      return new Promise((resolve) => answers.push(resolve));
    },
    unsubscribe: () => asked.push("unsubscribe"),
  };
  const subscriptions = new Subscriptions(connection, ({ from, to }) => periods.push([from, to]));
  const status = (active, ephemeral = false) => subscriptions.update({ threadId: "t", active, ephemeral });
  async function answer(result) {
    await vi.waitUntil(() => answers.length > 0, { interval: 1 });
    vi.setSystemTime(2000);
    answers.shift()(result);
    await tick(0);
  }
  return { asked, periods, subscriptions, status, answer };
}

test("joins once for a turn, and leaves in the same instant as it ends", async () => {
  const { asked, status, answer } = subscribing();
  status(true);
  await answer({ active: true });
  status(true);
  status(false);
  expect(asked).toEqual(["subscribe", "unsubscribe"]);
});

test("never joins an idle thread, an ephemeral one, or one whose turn is known to be over", async () => {
  const [over, ephemeral] = [subscribing(), subscribing()];
  over.status(true);
  over.status(false);
  ephemeral.status(false, true);
  ephemeral.status(true);
  await tick();
  expect([over.asked, ephemeral.asked]).toEqual([["unsubscribe"], ["unsubscribe"]]);
});

test("leaves at once if the answer shows that the turn is over", async () => {
  const { asked, periods, subscriptions, status, answer } = subscribing();
  status(true);
  await answer({ active: false });
  subscriptions.end();
  expect([asked, periods]).toEqual([["subscribe", "unsubscribe"], []]);
});

test("leaves again if the turn ended while Codex was subscribing us", async () => {
  const { asked, status, answer } = subscribing();
  status(true);
  await tick();
  status(false);
  await answer({ active: true });
  expect(asked).toEqual(["subscribe", "unsubscribe", "unsubscribe"]);
});

test("tries again for a thread that has no rollout yet, but not once its turn is over", async () => {
  const { asked, status, answer } = subscribing();
  status(true);
  await answer(null);
  await answer(null);
  status(false);
  await tick(80);
  expect(asked).toEqual(["subscribe", "subscribe", "unsubscribe"]);
});

test("a watched period begins with Codex's answer, and lasts until the next turn begins", async () => {
  const { periods, status, answer } = subscribing();
  status(true);
  await answer({ active: true });
  status(false);
  vi.setSystemTime(5000);
  status(true);
  expect(periods).toEqual([
    [2000, 2000],
    [2000, 5000],
  ]);
});
