import fs from "node:fs";
import path from "node:path";
import { makeFolder, statOf } from "../../files/disk.ts";
import { fileError } from "../../support/errors.ts";
import { parseJson } from "../../support/json.ts";

function bytesAt(fd: number, start: number, end: number): Buffer {
  const bytes = Buffer.alloc(end - start);
  return bytes.subarray(0, fs.readSync(fd, bytes, 0, bytes.length, start));
}

function withFile<T>(file: string, flags: string, action: (fd: number) => T): T {
  const fd = fs.openSync(file, flags, 0o600);
  try {
    return action(fd);
  } finally {
    fs.closeSync(fd);
  }
}

/** A JSON Lines file that several processes append to. A line that a kill has torn is passed over. */
export class RecordFile<Line> {
  private bytesRead = 0;

  constructor(readonly path: string) {}

  /** The lines that were added since the last call. */
  readNew(): Partial<Line>[] {
    if ((statOf(this.path)?.size ?? this.bytesRead) === this.bytesRead) return [];
    let added: Buffer;
    try {
      added = withFile(this.path, "r", (fd) => {
        const { size } = fs.fstatSync(fd);
        if (size < this.bytesRead) this.bytesRead = 0;
        return bytesAt(fd, this.bytesRead, size);
      });
    } catch (error) {
      throw fileError("read", this.path, error);
    }
    // Another process may be in the middle of the last line.
    this.bytesRead += added.lastIndexOf("\n") + 1;
    return added
      .toString()
      .split("\n")
      .flatMap((line) => (line.startsWith("{") && (parseJson(line).value as Partial<Line>)) || []);
  }

  append(line: Partial<Line>): void {
    makeFolder(path.dirname(this.path), 0o700);
    withFile(this.path, "a+", (fd) => {
      const { size } = fs.fstatSync(fd);
      const isOpen = size > 0 && bytesAt(fd, size - 1, size).toString() !== "\n";
      fs.appendFileSync(fd, `${isOpen ? "\n" : ""}${JSON.stringify(line)}\n`);
    });
  }
}
