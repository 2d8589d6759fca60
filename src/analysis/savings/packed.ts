// A home has some 100,000 steps. As objects they take longer to come out of the cache than to be replayed, so they travel
// as one row of numbers. The writer and the reader below name the fields in the same order.
import type { Usage } from "../../model/usage.ts";
import { entryOf } from "../../support/collections.ts";
import type { DroppedPart, Part, WorkStep } from "./work.ts";

export interface PackedSteps {
  numbers: Float64Array;
  /** What is no number stands in `numbers` by its place here. */
  values: unknown[];
}

class Writer {
  readonly numbers: number[] = [];
  readonly places = new Map<unknown, number>();

  step(step: WorkStep): void {
    this.values(step.kind, step.settings, step.cause, step.usage === null);
    this.numbers.push(step.at ?? Number.NaN);
    if (step.usage) this.usage(step.usage);
    if (step.kind === "apart") {
      this.values(step.onlyInTotal);
      return;
    }
    this.numbers.push(step.context, step.pauseMs ?? Number.NaN, step.added.length);
    for (const part of step.added) this.part(part);
    if (step.kind === "compaction") {
      this.values(step.limit);
      return;
    }
    this.values(step.base, step.isInFirstTurn);
    this.numbers.push(step.dropped.length);
    for (const { part, since } of step.dropped) {
      this.part(part);
      this.numbers.push(since);
    }
  }

  private values(...values: unknown[]): void {
    for (const value of values) this.numbers.push(entryOf(this.places, value, () => this.places.size));
  }

  private usage({ input, cachedInput, cacheWriteInput, output, reasoningOutput }: Usage): void {
    this.numbers.push(input, cachedInput, cacheWriteInput, output, reasoningOutput);
  }

  private part({ kind, repeated, tokens, bytes }: Part): void {
    this.values(kind, repeated);
    this.numbers.push(tokens, bytes);
  }
}

const NONE: readonly never[] = [];

class Reader {
  private at = 0;

  constructor(private readonly packed: PackedSteps) {}

  get isDone(): boolean {
    return this.at >= this.packed.numbers.length;
  }

  step(): WorkStep {
    const kind = this.value<WorkStep["kind"]>();
    const settings = this.value<WorkStep["settings"]>();
    const cause = this.value<WorkStep["cause"]>();
    const isUnrecorded = this.value<boolean>();
    const at = this.numberOrNull();
    // Only a compaction can be without usage.
    const usage = (isUnrecorded ? null : this.usage()) as Usage;
    if (kind === "apart") return { kind, usage, settings, at, cause, onlyInTotal: this.value() };
    const context = this.number();
    const pauseMs = this.numberOrNull();
    const added = this.list(this.part);
    if (kind === "compaction")
      return { kind, usage, settings, at, cause, context, pauseMs, added, limit: this.value() };
    const base = this.value<number | null>();
    const isInFirstTurn = this.value<boolean>();
    const dropped = this.list(this.dropped);
    return { kind, usage, settings, at, cause, context, pauseMs, added, base, isInFirstTurn, dropped };
  }

  /** All are whole. Saying so keeps V8 from giving every count of every usage a box of its own. */
  private number(): number {
    const number = this.packed.numbers[this.at++] as number;
    return number === (number | 0) ? number | 0 : number;
  }

  private numberOrNull(): number | null {
    const number = this.number();
    return Number.isNaN(number) ? null : number;
  }

  private value<T>(): T {
    return this.packed.values[this.number()] as T;
  }

  private list<T>(read: (this: Reader) => T): readonly T[] {
    const length = this.number();
    if (length === 0) return NONE;
    const list = new Array<T>(length);
    for (let index = 0; index < length; index++) list[index] = read.call(this);
    return list;
  }

  private usage(): Usage {
    const input = this.number();
    const cachedInput = this.number();
    const cacheWriteInput = this.number();
    const output = this.number();
    return { input, cachedInput, cacheWriteInput, output, reasoningOutput: this.number(), total: input + output };
  }

  private part(): Part {
    return { kind: this.value(), repeated: this.value(), tokens: this.number(), bytes: this.number() };
  }

  private dropped(): DroppedPart {
    return { part: this.part(), since: this.number() };
  }
}

export function packSteps(steps: readonly WorkStep[]): PackedSteps {
  const writer = new Writer();
  for (const step of steps) writer.step(step);
  return { numbers: new Float64Array(writer.numbers), values: [...writer.places.keys()] };
}

export function unpackSteps(packed: PackedSteps): WorkStep[] {
  const reader = new Reader(packed);
  const steps: WorkStep[] = [];
  while (!reader.isDone) steps.push(reader.step());
  return steps;
}
