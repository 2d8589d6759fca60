// Writes objects as one row of numbers, for the cache and for messages between threads. A home has some 100,000 requests,
// which as objects take ten times as long to copy.
import type { Source } from "../model/source.ts";
import type { Usage } from "../model/usage.ts";
import { entryOf } from "../support/collections.ts";

export interface PackedNumbers {
  numbers: Float64Array;
  /** The files, codes and settings that the numbers point at. */
  values: unknown[];
}

export class Packer {
  private readonly numbers: number[] = [];
  private readonly values = new Map<unknown, number>();

  number = (value: number | null) => this.numbers.push(value ?? Number.NaN);
  value = (value: unknown) => this.number(entryOf(this.values, value, () => this.values.size));
  source = ({ file, line }: Source) => this.value(file) && this.number(line);
  usage = ({ input, cachedInput, cacheWriteInput, output, reasoningOutput, total }: Usage) =>
    this.numbers.push(input, cachedInput, cacheWriteInput, output, reasoningOutput, total);

  list<T>(entries: readonly T[], put: (entry: T) => void): void {
    this.number(entries.length);
    for (const entry of entries) put(entry);
  }

  packed(): PackedNumbers {
    return { numbers: new Float64Array(this.numbers), values: [...this.values.keys()] };
  }
}

/** Takes what a `Packer` put, in the same order. */
export class Unpacker {
  private position = 0;

  constructor(private readonly packed: PackedNumbers) {}

  numberOrNull(): number | null {
    const value = this.number();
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
