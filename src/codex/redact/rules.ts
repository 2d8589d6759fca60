import { timeInId } from "../../model/ids.ts";
import { entryOf } from "../../support/collections.ts";
import { parseObject } from "../json.ts";
import { type Fields, type Kind, RECORD_FIELDS, TOOL_FIELDS } from "./fields.ts";
import { Filler } from "./filler.ts";
import { END_OF_PREAMBLE, IN_MESSAGE, IN_PREAMBLE, IN_SCRIPT, SHELL_WORD } from "./phrases.ts";
import { type Rule, rewrite } from "./rewrite.ts";
import { TOOLS, WORDS } from "./words.ts";

const UUID = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}";
const ID_PREFIX = "(?:call|resp|msg|amsg|rs|fc|fco|ctc|ctco|ws|tsc|tso|cmp|at|exec|item|external-import-turn)[_-]";

/** The ids that Codex and OpenAI make up. Anything else in an id's place may be a name. */
const ID = new RegExp(`^(?:${UUID}|${ID_PREFIX}(?:${UUID}|[0-9a-f]{24,64}|\\d{1,6})|call_[0-9A-Za-z]{24})$`);
const TIME = /^\d{4}-\d\d-\d\d(?:T\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z|[+-]\d\d:\d\d)?)?$/;
const VERSION = /^\d+\.\d+\.\d+(?:-(?:alpha|beta|rc)[.\d]*)?$/;

/** As providers spell them. The name of a fine-tuned model, `ft:…`, holds that of its owner. */
const MODEL = /^(?!ft:)(?:[a-z-]+\/)?[a-z][a-z\d.:-]{1,48}$/;

/** Codex calls the first agent `/root`, and its subagents `/root/NAME`. */
const NAME_PART = /^\/root(?=\/|$)|[^/]+/g;

const FIRST_KEY = /^\{\s*"(\w+)"/;
const NO_FIELDS: Fields = new Map();

/** Says for every value of a record what stays of it. All files of one copy share it, so that names stay alike. */
export class Rules {
  /** The models' names that stayed. The user is shown them, since a private deployment's name looks no different. */
  readonly models = new Set<string>();
  private readonly filler = new Filler();
  private readonly made = new Map<Fields, Map<Kind, Rule>>();

  private readonly strings: Record<Kind, (value: string) => string> = {
    number: (value) => this.filler.name(value),
    time: (value) => (TIME.test(value) ? value : this.filler.name(value)),
    id: (value) => this.id(value),
    model: (value) => (MODEL.test(value) && this.models.add(value) ? value : this.filler.name(value)),
    version: (value) => (VERSION.test(value) ? value : this.filler.name(value)),
    word: (value) => (WORDS.has(value) ? value : this.filler.name(value)),
    name: (value) => this.name(value),
    handle: (value) => (/^\d+$/.test(value) ? this.filler.digits(value) : this.filler.name(value)),
    agent: (value) => (timeInId(value) === null ? this.name(value) : value),
    tool: (value) => this.tool(value),
    text: (value) => this.toolJson(value) ?? this.keeping(IN_MESSAGE, value),
    output: (value) => this.toolJson(value) ?? this.output(value),
    command: (value) => (SHELL_WORD.test(value) ? value : this.filler.prose(value)),
    script: (value) => this.keeping(IN_SCRIPT, value),
    arguments: (value) =>
      parseObject(value) ? rewrite(value, this.rule("group", TOOL_FIELDS)) : this.filler.prose(value),
    group: (value) => this.filler.prose(value),
    private: (value) => this.filler.prose(value),
  };

  /** Takes valid JSON. */
  record(json: string): string {
    return rewrite(json, this.rule("group", RECORD_FIELDS));
  }

  id(value: string): string {
    return ID.test(value) ? value : this.filler.name(value);
  }

  private rule(kind: Kind, around: Fields): Rule {
    const inside = kind === "private" ? NO_FIELDS : kind === "arguments" ? TOOL_FIELDS : around;
    const keepsNumbers = kind === "number" || kind === "time";
    return entryOf(
      entryOf(this.made, around, () => new Map<Kind, Rule>()),
      kind,
      () => ({
        string: this.strings[kind],
        number: (written) => (keepsNumbers ? written : this.filler.digits(written)),
        field: (key) => {
          const known = inside.get(key);
          // Codex writes a choice that has details as an object, with the choice for its only key.
          const stays = known !== undefined || (kind === "word" && WORDS.has(key));
          return { key: stays ? key : this.filler.name(key), rule: this.rule(known ?? "private", inside) };
        },
      }),
    );
  }

  /** A subagent is addressed by its path or by the end of it, so each part is replaced by itself. */
  private name(value: string): string {
    if (!value.startsWith("/root") && !/^[\w/-]{1,200}$/.test(value)) return this.filler.name(value);
    return value.replace(NAME_PART, (part) => (part === "/root" ? part : this.filler.name(part)));
  }

  /** An MCP tool is called `mcp__SERVER__TOOL`. */
  private tool(value: string): string {
    return value
      .split("__")
      .map((part) => (TOOLS.has(part) ? part : this.filler.name(part)))
      .join("__");
  }

  /** Some of Codex's tools answer in JSON. Other JSON is a text like any other, whose outline does not stay. */
  private toolJson(text: string): string | null {
    const isCodexs = TOOL_FIELDS.has(FIRST_KEY.exec(text)?.[1] ?? "") && parseObject(text);
    return isCodexs ? rewrite(text, this.rule("group", TOOL_FIELDS)) : null;
  }

  private output(text: string): string {
    const end = END_OF_PREAMBLE.exec(text);
    const length = end ? end.index + end[0].length : text.length;
    return this.keeping(IN_PREAMBLE, text.slice(0, length)) + this.between(text.slice(length));
  }

  private keeping(phrases: RegExp, text: string): string {
    let kept = "";
    let done = 0;
    for (const { 0: phrase, index, groups } of text.matchAll(phrases)) {
      const { handle, tool } = groups ?? {};
      const [part, standIn] = handle ? [handle, this.filler.digits(handle)] : [tool ?? "", this.tool(tool ?? "")];
      const at = handle ? phrase.lastIndexOf(part) : phrase.indexOf(part, phrase.indexOf(".") + 1);
      kept += this.between(text.slice(done, index)) + phrase.slice(0, at) + standIn + phrase.slice(at + part.length);
      done = index + phrase.length;
    }
    return kept + this.between(text.slice(done));
  }

  /** The blanks at both ends stay, so that a phrase still begins its line. */
  private between(text: string): string {
    const start = text.length - text.trimStart().length;
    const end = Math.max(start, text.trimEnd().length);
    return text.slice(0, start) + this.filler.prose(text.slice(start, end)) + text.slice(end);
  }
}
