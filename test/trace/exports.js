import { onTestFinished } from "vitest";
import { output } from "../support/cli.js";
import { fileWith, folderWith } from "../support/files.js";
import { spansOfLines, startReceiver } from "../support/otlp.js";
import { Rollout } from "../support/rollout.js";

export const TRACEPARENT = `00-${"a".repeat(32)}-${"b".repeat(16)}-01`;

export const exported = (...args) => output("export", "--out", "-", ...args).then(spansOfLines);
export const named = (spans, name) => spans.filter((span) => span.name === name);
export const parentOf = (spans, { parentSpanId }) => spans.find(({ spanId }) => spanId === parentSpanId);
export const contextOf = ({ traceId, spanId }) => ({ traceId, spanId });

export async function receiving(answer, options) {
  const receiver = await startReceiver(answer, options);
  onTestFinished(receiver.close);
  return receiver;
}

export const replying = (status, body, headers) => (response) => response.writeHead(status, headers).end(body);

/**
 * Answers slowly until a fifth connection shows that the export's second thread has taken over from its four lanes.
 * So the export cannot end before that thread has started.
 */
export async function receivingUntilThread(answer = () => false, options = {}) {
  const sockets = new Set();
  const sawThread = () => sockets.size > 4;
  const receiver = await receiving((response, n, request, spans) => {
    sockets.add(request.socket);
    if (sawThread()) return answer(response, n);
    receiver.spans.push(...spans);
    return setTimeout(() => response.end(), 1000);
  }, options);
  return Object.assign(receiver, { sawThread });
}

/** One turn of many requests of 11 tokens, each with a tool call. */
export const longTurn = (requests, result) => fileWith(withLongTurn(new Rollout(), requests, result));

/** A folder of 40 sessions, each of 401 spans. */
export function manySessions() {
  const rollouts = Array.from({ length: 40 }, (_, n) => withLongTurn(new Rollout({}, n * 10_000), 200));
  return folderWith(Object.fromEntries(rollouts.map((one) => [one.name, one])));
}

function withLongTurn(rollout, requests, result) {
  rollout.turn();
  for (let n = 1; n <= requests; n++)
    rollout
      .call(`c${n}`)
      .count([10 * n, n], [10, 1])
      .result(`c${n}`, result);
  return rollout.end();
}
