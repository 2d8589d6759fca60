import { idAt, Rollout, START } from "../../support/rollout.js";

/**
 * A thread of one turn for each [input, output, cached], and the requests as a gateway would see them. With "interrupted"
 * as a fourth value the turn leaves no usage. A line is written each second, so a request is the second before its answer.
 */
export function threadWith(turns, seconds = 0, { tail = "a", meta, context } = {}) {
  const rollout = new Rollout({ id: idAt(seconds, tail), ...meta }, seconds);
  const total = [0, 0, 0];
  const requests = turns.map(([input, output, cached = 0, outcome], index) => {
    rollout.turn("Go on.", context);
    const request = { at: rollout.time - 600, ms: 500, input, output, cached, thread: rollout.id, turn: index + 1 };
    if (outcome === "interrupted") {
      rollout.reasoning().abort();
      return { ...request, ms: 1500, unrecorded: true };
    }
    for (const [part, tokens] of [input, output, cached].entries()) total[part] += tokens;
    rollout.answer().count(total, [input, output, cached]).end();
    return request;
  });
  return { rollout, requests };
}

export const filesOf = (...threads) =>
  Object.fromEntries(threads.map(({ rollout }) => [`sessions/${rollout.name}`, rollout]));

/** As a gateway logs them that knows no thread. */
export const unnamed = (requests) => requests.map((request) => ({ ...request, thread: undefined }));

export const shifted = (requests, ms) => requests.map((request) => ({ ...request, at: request.at + ms }));

export const stranger = (seconds, input = 777, output = 7) => ({ at: START + seconds * 1000, input, output });
