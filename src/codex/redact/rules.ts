import { timeInId } from "../../model/ids.ts";
import { entryOf } from "../../support/collections.ts";
import { parseObject } from "../json.ts";
import { FIELDS_BELOW, type Fields, isCodexs, type Kind, RECORD_FIELDS, TOOL_FIELDS } from "./fields.ts";
import { Filler } from "./filler.ts";
import { type Rule, rewrite } from "./rewrite.ts";
import { Texts } from "./texts.ts";
import { WORDS } from "./words.ts";

const UUID = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}";
const ID_PREFIX = "(?:call|resp|a?msg|rs|fco?|ctco?|ws|tsc|tso|cmp|at|exec|item|rollout|external-import-turn)[_-]";

/** The ids that Codex and OpenAI make up. Anything else in an id's place may be a name. */
const ID = new RegExp(`^(?:${UUID}|${ID_PREFIX}(?:${UUID}|[0-9a-f]{24,64}|\\d{1,6})|call_[0-9A-Za-z]{24})$`);
const TIME = /^\d{4}-\d\d-\d\d(?:T\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z|[+-]\d\d:\d\d)?)?$/;
const VERSION = /^\d+\.\d+\.\d+(?:-(?:alpha|beta|rc)[.\d]*)?$/;

/** As providers spell them. The name of a fine-tuned model, `ft:…`, holds that of its owner. */
const MODEL = /^(?!ft:)(?:[a-z-]+\/)?[a-z][a-z\d.:-]{1,48}$/;

const FIRST_KEY = /^\{\s*"(\w+)"/;

/** A key that ends like this holds a count, whatever else it says. */
const COUNT_SUFFIX = "_tokens";

/** Says for every value of a record what stays of it. All files of one copy share it, so that names stay alike. */
export class Rules {
  /** The models' names that stayed. The user is shown them, since a private deployment's name looks no different. */
  readonly models = new Set<string>();
  private readonly filler = new Filler();
  private readonly texts = new Texts(this.filler);
  private readonly made = new Map<Fields, Map<Kind, Rule>>();

  /** Takes valid JSON. */
  record(json: string): string {
    return rewrite(json, this.rule("group", RECORD_FIELDS));
  }

  string(kind: Kind, value: string): string {
    const { filler, texts } = this;
    const keptIf = (stays: unknown) => (stays ? value : filler.name(value));
    switch (kind) {
      case "time":
        return keptIf(TIME.test(value));
      case "id":
        return keptIf(ID.test(value));
      case "model":
        return keptIf(MODEL.test(value) && this.models.add(value));
      case "version":
        return keptIf(VERSION.test(value));
      case "word":
        return keptIf(WORDS.has(value));
      case "agent":
        return timeInId(value) === null ? texts.name(value) : value;
      case "name":
      case "handle":
      case "tool":
      case "command":
      case "script":
        return texts[kind](value);
      case "text":
        return this.toolAnswer(value) ?? texts.message(value);
      case "output":
        return this.toolAnswer(value) ?? texts.output(value);
      case "tool-data":
        return this.toolJson(value) ?? filler.code(value);
      case "number":
      case "group":
      case "goal":
      case "unknown":
      case "private":
        return filler.prose(value);
    }
  }

  private rule(kind: Kind, around: Fields): Rule {
    const ofFields = entryOf(this.made, around, () => new Map<Kind, Rule>());
    return entryOf(ofFields, kind, () => ({
      string: (value) => this.string(kind, value),
      number: (written) => (kind === "number" || kind === "time" ? written : this.filler.digits(written)),
      field: (key) => this.field(key, kind, FIELDS_BELOW[kind] ?? around),
    }));
  }

  private field(key: string, outer: Kind, fields: Fields): ReturnType<Rule["field"]> {
    const as = (newKey: string, kind: Kind) => ({ key: newKey, rule: this.rule(kind, fields) });
    const listed = fields.get(key);
    if (listed) return as(key, listed);
    // Codex writes a choice that has details as an object, with the choice for its only key.
    if (outer === "word" && WORDS.has(key)) return as(key, "private");
    if (!isCodexs(fields)) return as(this.filler.name(key), "private");
    if (!key.endsWith(COUNT_SUFFIX)) return as(this.filler.name(key), "unknown");
    return as(this.filler.name(key.slice(0, -COUNT_SUFFIX.length)) + COUNT_SUFFIX, "number");
  }

  private toolJson(text: string): string | null {
    return parseObject(text) && rewrite(text, this.rule("group", TOOL_FIELDS));
  }

  /** Some of Codex's tools answer in JSON. Other JSON is a text like any other, whose outline does not stay. */
  private toolAnswer(text: string): string | null {
    return TOOL_FIELDS.has(FIRST_KEY.exec(text)?.[1] ?? "") ? this.toolJson(text) : null;
  }
}
