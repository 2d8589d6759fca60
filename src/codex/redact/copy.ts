import path from "node:path";
import { ArchiveError } from "../../files/archives.ts";
import { fileChunks, unpacked } from "../../files/bytes.ts";
import { LineSplitter } from "../../files/lines.ts";
import { idsInName } from "../home.ts";
import { wholeRecords } from "../rollout/recover.ts";
import { Filler } from "./filler.ts";
import { Rules } from "./rules.ts";

/** As much of a torn record as says when it was written and of which type it was. */
const HEAD = /^\{"timestamp":"[\w:.-]+",(?:"ordinal":\d+,)?"type":"\w+"(,"payload":\{"type":"\w+")?/;

const TIME_IN_NAME = /^rollout-[\dT-]{20}/;

/** Copies rollouts line by line, with filler in place of all that may not stay. */
export class Redactor {
  private readonly rules = new Rules();
  private readonly names = new Set<string>();

  get models(): string[] {
    return [...this.rules.models];
  }

  /** Codex's own name for a file holds only a time and ids. Any other name is the user's, and does not stay. */
  nameFor(file: string): string {
    const ids = idsInName(file);
    const parts = [...new Set([ids?.threadId, ids?.rolloutId])].map((id) => this.rules.string("id", id ?? ""));
    const name = ids ? `${TIME_IN_NAME.exec(path.basename(file))?.[0]}${parts.join("_")}.jsonl` : "rollout.jsonl";
    let free = name;
    for (let copy = 2; this.names.has(free); copy++) free = `${name}.${copy}.jsonl`;
    this.names.add(free);
    return free;
  }

  line(text: string): string {
    const whole = this.rules.record(text);
    if (whole !== null) return whole;
    let copy = "";
    let done = 0;
    for (const { start, end } of wholeRecords(text)) {
      copy += this.torn(text.slice(done, start)) + (this.rules.record(text.slice(start, end)) ?? "");
      done = end;
    }
    return copy + this.torn(text.slice(done));
  }

  /** The copy as plain text, whatever the original was packed in. An archive that is cut short ends where it does. */
  async *text(file: string, onBytes: (bytes: number) => void): AsyncGenerator<string> {
    const lines: string[] = [];
    const splitter = new LineSplitter(file, {
      line: ({ bytes, start, end }) => lines.push(this.line(bytes.toString("utf8", start, end))),
    });
    try {
      for await (const chunk of unpacked(fileChunks(file))) {
        splitter.push(chunk);
        onBytes(chunk.length);
        if (lines.length > 0) yield `${lines.splice(0).join("\n")}\n`;
      }
    } catch (error) {
      if (!(error instanceof ArchiveError)) throw error;
    }
    splitter.flush();
    splitter.close();
    yield* lines;
  }

  /** NUL bytes and the blanks around the torn text stay. Of the text, only the record's head does. */
  private torn(text: string): string {
    return text.replace(/[^\0]+/g, (piece) => {
      const inner = piece.trim();
      const start = piece.length - piece.trimStart().length;
      const [head = "", payload] = HEAD.exec(inner) ?? [];
      const closing = payload ? "}}" : "}";
      const kept = this.rules.record(head + closing)?.slice(0, -closing.length) ?? "";
      return piece.slice(0, start) + kept + Filler.raw(inner.slice(kept.length)) + piece.slice(start + inner.length);
    });
  }
}
