import { programOf } from "../rollout/tools/program.ts";
import type { Filler } from "./filler.ts";
import { IN_ERROR, IN_MESSAGE, IN_SCRIPT, LAST_PREAMBLE_LINE, type PhrasePart, SHELL_WORD } from "./phrases.ts";
import { TOOLS } from "./words.ts";

/** Codex calls the first agent `/root`, and its subagents `/root/NAME`. */
const NAME_PART = /^\/root(?=\/|$)|[^/]+/g;
const MAY_BE_AGENT = /^[\w/-]{1,200}$|^\/root\//;

/** Replaces the texts of which a part may stay, or whose parts must be replaced as they are elsewhere. */
export class Texts {
  constructor(private readonly filler: Filler) {}

  /** A subagent is addressed by its path or by the end of it, so each part is replaced by itself. */
  name(text: string): string {
    if (!MAY_BE_AGENT.test(text)) return this.filler.name(text);
    return text.replace(NAME_PART, (part) => (part === "/root" ? part : this.filler.name(part)));
  }

  /** An MCP tool is called `mcp__SERVER__TOOL`. */
  tool(text: string): string {
    const parts = text.split("__").map((part) => (TOOLS.has(part) ? part : this.filler.name(part)));
    return parts.join("__");
  }

  /** The number by which a process or a script is polled. */
  handle(text: string): string {
    return /^\d+$/.test(text) ? this.filler.digits(text) : this.filler.name(text);
  }

  /** The filler begins with a name for the program, so that calls of one program still add up. */
  command(line: string): string {
    if (SHELL_WORD.test(line)) return line;
    const program = programOf(line);
    if (program === line) return this.filler.name(line);
    if (program === null || !line.includes(program) || !line.includes(" ")) return this.filler.code(line);
    return `${this.filler.name(program)} ${this.filler.code(line.replace(program, "").replace(" ", ""), line)}`;
  }

  message(text: string): string {
    return this.keeping(IN_MESSAGE, text, "prose");
  }

  script(text: string): string {
    return this.keeping(IN_SCRIPT, text, "code");
  }

  error(text: string): string {
    return this.keeping(IN_ERROR, text, "prose");
  }

  /** `inPreamble` may stay of Codex's lines before the tool's own output, and `inBody` of the rest. */
  output(text: string, inPreamble: RegExp, inBody?: RegExp): string {
    const end = LAST_PREAMBLE_LINE.exec(text);
    const length = text.search(inPreamble) !== 0 ? 0 : end ? end.index + end[0].length : text.length;
    const body = text.slice(length);
    const preamble = this.keeping(inPreamble, text.slice(0, length), "prose");
    return preamble + (inBody ? this.keeping(inBody, body, "prose") : this.between(body, "prose"));
  }

  private keeping(phrases: RegExp, text: string, style: "prose" | "code"): string {
    let kept = "";
    let done = 0;
    for (const { 0: phrase, index, indices } of text.matchAll(phrases)) {
      const end = index + phrase.length;
      const [group, [from, to] = [end, end]] = Object.entries(indices?.groups ?? {}).find(([, place]) => place) ?? [];
      const part = group ? this[group.replace(/_\d+$/, "") as PhrasePart](text.slice(from, to)) : "";
      kept += this.between(text.slice(done, index), style) + text.slice(index, from) + part + text.slice(to, end);
      done = end;
    }
    return kept + this.between(text.slice(done), style);
  }

  /** The blanks at both ends stay, so that a phrase still begins its line. */
  private between(text: string, style: "prose" | "code"): string {
    const start = text.length - text.trimStart().length;
    const end = Math.max(start, text.trimEnd().length);
    return text.slice(0, start) + this.filler[style](text.slice(start, end)) + text.slice(end);
  }
}
