import fs from "node:fs";
import { createRequire } from "node:module";

export interface WasmMemory {
  buffer: ArrayBuffer;
  grow(pages: number): void;
}

/** Node's types leave this global out. */
declare const WebAssembly: {
  Module: new (code: Buffer) => object;
  Instance: new (module: object, imports: object) => { exports: unknown };
};

let isExhausted = typeof WebAssembly === "undefined";

/** Whether WebAssembly has been refused its address space. A worker thread may be refused too, and that ends the process. */
export const isAddressSpaceShort = (): boolean => isExhausted;

/** Instances of one WebAssembly module. Each serves one stream at a time, and then the next. */
export class WasmInstances<Exports, Instance = Exports> {
  private module: object | undefined;
  private readonly idle: Instance[] = [];

  /** `name` is one of the `imports` of package.json. `prepare` is called once for each instance. */
  constructor(
    private readonly name: string,
    private readonly prepare: (exports: Exports) => Instance,
    private readonly imports: object = {},
  ) {}

  /**
   * Null if there can be no further instance. V8 reserves 10 GB of address space for each, which `ulimit -v` on a
   * shared server may not allow. The caller then does the work in JavaScript.
   */
  take(): Instance | null {
    const idle = this.idle.pop();
    if (idle || isExhausted) return idle ?? null;
    const code = () => fs.readFileSync(createRequire(import.meta.url).resolve(this.name));
    try {
      this.module ??= new WebAssembly.Module(code());
      return this.prepare(new WebAssembly.Instance(this.module, this.imports).exports as Exports);
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      isExhausted = true;
      return null;
    }
  }

  giveBack(instance: Instance): void {
    this.idle.push(instance);
  }
}
