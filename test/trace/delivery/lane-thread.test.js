import { expect, onTestFinished, test } from "vitest";
import { bodyText } from "../../../src/trace/delivery/answer.ts";
import { resolveDestination } from "../../../src/trace/delivery/destination.ts";
import { LaneThread } from "../../../src/trace/delivery/lane-thread.ts";
import { routeTo } from "../../../src/trace/delivery/route.ts";
import { DEFAULT_RESOURCE } from "../../../src/trace/span.ts";
import { eventually, exec, withProcessors } from "../../support/cli.js";
import { byId, freePort } from "../../support/otlp.js";
import { exported, manySessions, receiving, receivingUntilThread, replying } from "../exports.js";

const SPAN = {
  traceId: "a".repeat(32),
  spanId: "b".repeat(16),
  parentSpanId: null,
  name: "sample",
  kind: "client",
  startMs: 1000,
  endMs: 2000,
  attributes: { tokens: 7 },
  events: [],
  links: [],
  error: null,
};

async function threadTo(endpoint, header = []) {
  const destination = resolveDestination({ endpoint, header }, {});
  const thread = new LaneThread(destination, await routeTo(destination.url, {}), DEFAULT_RESOURCE);
  onTestFinished(() => thread.close());
  await eventually(() => thread.isReady).toBe(true);
  return thread;
}

const send = (thread, lane = 0, { signal } = new AbortController()) => thread.send(lane, [SPAN], 3_600_000, signal);

test("a span arrives with the headers, and the reply comes back whole", async () => {
  const seen = [];
  const receiver = await receiving((response, _, request, spans) => {
    seen.push(request.headers["x-team"], ...spans);
    return replying(400, "no such tenant", { "retry-after": "3" })(response);
  });
  const { reply } = await send(await threadTo(receiver.address, ["x-team=blue"]));
  expect(seen).toMatchObject(["blue", { spanId: SPAN.spanId, name: "sample", attributes: { tokens: 7 } }]);
  expect([reply.status, reply.headers["retry-after"], bodyText(reply)]).toEqual([400, "3", "no such tenant"]);
});

test("a refused connection keeps its code", async () => {
  const thread = await threadTo(`127.0.0.1:${await freePort()}`);
  expect(await thread.send(0, [SPAN], 500, new AbortController().signal)).toMatchObject({ code: "ECONNREFUSED" });
});

test("the signal ends the wait of its own lane, and of no other", async () => {
  const held = [];
  const receiver = await receiving((response) => held.push(response));
  const thread = await threadTo(receiver.address);
  const ended = new AbortController();
  const [aborted, other] = [send(thread, 0, ended), send(thread, 1)];
  await eventually(() => held.length).toBe(2);
  ended.abort();
  expect(await aborted).toEqual({ is: "silence", lastReply: null });
  for (const response of held) response.end();
  expect(await other).toMatchObject({ reply: { status: 200 } });
});

test("a thread that ends leaves its batch unanswered, and is no longer ready", async () => {
  const receiver = await receiving(() => true);
  const thread = await threadTo(receiver.address);
  const answer = send(thread);
  thread.close();
  expect([await answer, thread.isReady]).toEqual([{ is: "silence", lastReply: null }, false]);
});

test("an export that moves to the thread delivers every span once, through passing failures", async () => {
  const home = manySessions();
  const receiver = await receivingUntilThread(
    (response, n) => n % 7 === 0 && response.writeHead(503, { "retry-after": "0" }).end(),
  );
  const { status, stdout } = await exec(["export", home, "--endpoint", receiver.address], withProcessors(2));
  expect([status, receiver.sawThread()]).toEqual([0, true]);
  expect(stdout).toContain("16,040 spans in 40 traces acknowledged");
  expect(byId(receiver.spans)).toEqual(byId(await exported(home)));
});
