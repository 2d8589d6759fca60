import fs from "node:fs";
import path from "node:path";
import { onTestFinished } from "vitest";
import { output } from "../support/cli.js";
import { fileWith } from "../support/files.js";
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

/** One turn of many requests of 11 tokens, each with a tool call. */
export const longTurn = (requests, result) => fileWith(withLongTurn(new Rollout(), requests, result));

export function withLongTurn(rollout, requests, result) {
  rollout.turn();
  for (let n = 1; n <= requests; n++)
    rollout
      .call(`c${n}`)
      .count([10 * n, n], [10, 1])
      .result(`c${n}`, result);
  return rollout.end();
}

export const filesIn = (folder) =>
  fs
    .readdirSync(folder, { recursive: true })
    .map((name) => path.join(folder, name))
    .filter((file) => fs.statSync(file).isFile());

export const textsIn = (folder) => filesIn(folder).map((file) => `${file} ${fs.readFileSync(file)}`);
