// A thread's figures as numbers. Both functions name the fields in the same order.
import { type PackedNumbers, Packer, Unpacker } from "../packing.ts";
import type { Figure } from "./account.ts";
import type { CountedLine, CountedRequest, CountedThread } from "./counted.ts";
import type { ThreadFigures } from "./explain.ts";

export interface PackedThread extends PackedNumbers, Omit<ThreadFigures, "counted" | "figures"> {
  thread: Omit<CountedThread, "requests" | "lines">;
}

export function packThread({ counted, figures, totals, unrecorded, contextLeft, replay }: ThreadFigures): PackedThread {
  const { requests, lines, ...thread } = counted;
  const put = new Packer();
  const positions = new Map(requests.map((request, index) => [request, index]));
  put.list(requests, ({ at, source, settings, phase, onlyInTotal, usage }) => {
    put.number(at);
    put.source(source);
    put.value(settings);
    put.value(phase);
    put.value(onlyInTotal);
    put.number(usage ? 1 : 0);
    if (usage) put.usage(usage);
  });
  put.list(lines, ({ at, source, settings, total, last, cause, requests }) => {
    put.number(at);
    put.source(source);
    put.value(settings);
    put.usage(total);
    put.usage(last);
    put.value(cause);
    put.list(requests, (request) => put.number(positions.get(request) ?? 0));
  });
  put.list(figures, ({ name, value, unexplained, steps, breaks }) => {
    put.value(name);
    put.number(value);
    put.number(unexplained);
    put.list(
      steps,
      ({ code, tokens, sources }) => put.value(code) && put.number(tokens) && put.list(sources, put.source),
    );
    put.list(breaks, ({ tokens, source }) => put.number(tokens) && put.source(source));
  });
  return { thread, totals, unrecorded, contextLeft, replay, ...put.packed() };
}

export function unpackThread(packed: PackedThread): ThreadFigures {
  const { thread, totals, unrecorded, contextLeft, replay } = packed;
  const take = new Unpacker(packed);
  const requests = take.list<CountedRequest>(() => ({
    at: take.numberOrNull(),
    source: take.source(),
    settings: take.value(),
    phase: take.value(),
    onlyInTotal: take.value(),
    usage: take.number() ? take.usage() : null,
  }));
  const lines = take.list<CountedLine>(() => ({
    at: take.numberOrNull(),
    source: take.source(),
    settings: take.value(),
    total: take.usage(),
    last: take.usage(),
    cause: take.value(),
    requests: take.list(() => requests[take.number()] as CountedRequest),
  }));
  const figures = take.list<Figure>(() => ({
    name: take.value(),
    value: take.number(),
    unexplained: take.number(),
    steps: take.list(() => ({ code: take.value(), tokens: take.number(), sources: take.list(() => take.source()) })),
    breaks: take.list(() => ({ tokens: take.number(), source: take.source() })),
  }));
  return { counted: { requests, lines, ...thread }, figures, totals, unrecorded, contextLeft, replay };
}
