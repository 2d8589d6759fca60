// A thread's figures as numbers, for the cache and for messages between threads, where objects take ten times as long.
import type { Source, Time } from "../../model/source.ts";
import type { Usage } from "../../model/usage.ts";
import { entryOf } from "../../support/collections.ts";
import type { Figure } from "./account.ts";
import type { CountedLine, CountedRequest, CountedThread } from "./counted.ts";
import type { ThreadFigures } from "./explain.ts";

interface Packed {
  numbers: Float64Array;
  /** The files, codes and settings that the numbers point at. */
  values: unknown[];
}

export interface PackedThread extends Packed, Omit<ThreadFigures, "counted" | "figures"> {
  thread: Omit<CountedThread, "requests" | "lines">;
}

class Packer {
  readonly numbers: number[] = [];
  readonly values = new Map<unknown, number>();

  number = (value: Time) => this.numbers.push(value ?? Number.NaN);
  value = (value: unknown) => this.number(entryOf(this.values, value, () => this.values.size));
  source = ({ file, line }: Source) => this.value(file) && this.number(line);
  usage = ({ input, cachedInput, cacheWriteInput, output, reasoningOutput, total }: Usage) =>
    this.numbers.push(input, cachedInput, cacheWriteInput, output, reasoningOutput, total);

  list<T>(entries: readonly T[], put: (entry: T) => void): void {
    this.number(entries.length);
    for (const entry of entries) put(entry);
  }
}

/** Takes what a `Packer` put, in the same order. */
class Unpacker {
  private position = 0;

  constructor(private readonly packed: Packed) {}

  time(): Time {
    const value = this.packed.numbers[this.position++] ?? Number.NaN;
    return Number.isNaN(value) ? null : value;
  }

  /** A whole number that stayed a float would make V8 box that field in every usage and source. */
  number(): number {
    const value = this.packed.numbers[this.position++] ?? 0;
    return value === (value | 0) ? value | 0 : value;
  }

  value<T>(): T {
    return this.packed.values[this.number()] as T;
  }

  source(): Source {
    return { file: this.value(), line: this.number() };
  }

  usage(): Usage {
    return {
      input: this.number(),
      cachedInput: this.number(),
      cacheWriteInput: this.number(),
      output: this.number(),
      reasoningOutput: this.number(),
      total: this.number(),
    };
  }

  list<T>(take: () => T): T[] {
    const entries: T[] = new Array(this.number());
    for (let index = 0; index < entries.length; index++) entries[index] = take();
    return entries;
  }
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
    put.numbers.push(value, unexplained);
    put.list(
      steps,
      ({ code, tokens, sources }) => put.value(code) && put.number(tokens) && put.list(sources, put.source),
    );
    put.list(breaks, ({ tokens, source }) => put.number(tokens) && put.source(source));
  });
  const packed = { numbers: new Float64Array(put.numbers), values: [...put.values.keys()] };
  return { thread, totals, unrecorded, contextLeft, replay, ...packed };
}

export function unpackThread(packed: PackedThread): ThreadFigures {
  const { thread, totals, unrecorded, contextLeft, replay } = packed;
  const take = new Unpacker(packed);
  const requests = take.list<CountedRequest>(() => ({
    at: take.time(),
    source: take.source(),
    settings: take.value(),
    phase: take.value(),
    onlyInTotal: take.value(),
    usage: take.number() ? take.usage() : null,
  }));
  const lines = take.list<CountedLine>(() => ({
    at: take.time(),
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
