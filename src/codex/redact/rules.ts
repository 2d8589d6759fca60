import { timeInId } from "../../model/source.ts";
import { entryOf } from "../../support/collections.ts";
import { asArray, asObject, asString, isObject, type JsonObject, parseObject } from "../json.ts";
import { TOOL_DATA, USAGE_KEY, USAGE_KEY_PATTERN } from "../rollout/unknown-usage.ts";
import {
  BARE_RECORD,
  FOREIGN_TOOL,
  HANDED_PROMPT,
  itemPlaces,
  type Kind,
  type Place,
  PRIVATE,
  PROVIDERS_ERROR,
  recordPlace,
  TOOL_PLACES,
  type ToolPlaces,
} from "./fields.ts";
import { Filler } from "./filler.ts";
import { IN_FOREIGN_PREAMBLE, IN_PREAMBLE, IN_SCRIPT_OUTPUT } from "./phrases.ts";
import { rewrite, type ValueRule } from "./rewrite.ts";
import { Texts } from "./texts.ts";
import { isErrorCode, isPublicModel, NAMESPACES, TRIGGER_WORDS, WORDS } from "./words.ts";

const UUID = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}";
const ID_PREFIX = "(?:call|resp|a?msg|rs|fco?|ctco?|ws|tsc|tso|cmp|at|exec|item|rollout|external-import-turn)[_-]";

/** The ids that Codex and OpenAI make up. Anything else in an id's place may be a name. */
const ID = new RegExp(`^(?:${UUID}|${ID_PREFIX}(?:${UUID}|[0-9a-f]{24,64}|\\d{1,6})|call_[0-9A-Za-z]{24})$`);
const TIME = /^\d{4}-\d\d-\d\d(?:T\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z|[+-]\d\d:\d\d)?)?$/;
const VERSION = /^\d+\.\d+\.\d+(?:-(?:alpha|beta|rc)[.\d]*)?$/;

/** Codex writes a balance of credits as text. */
const DECIMAL = /^-?\d{1,9}(?:\.\d{1,20})?$/;

/** A key that ends like this holds a count, whatever else it says. */
const COUNT_SUFFIX = "_tokens";
const COUNT: Place = { kind: "number" };

const HOLDS_USAGE = new RegExp(`"${USAGE_KEY_PATTERN}"`);

/** Usage that stands deeper than this in an unknown field gives no warning. */
const DEEPEST_UNKNOWN = 5;

/** Says for every value of a record what stays of it. All files of one copy share it, so that names stay alike. */
export class Rules {
  /** The models' names that stayed. */
  readonly models = new Set<string>();
  private readonly filler = new Filler();
  private readonly texts = new Texts(this.filler);
  private readonly made = new Map<Place, ValueRule>();
  /** A result does not name its tool. Only its call does. */
  private readonly toolOfCall = new Map<unknown, ToolPlaces>();
  /** A program that drives Codex can bring tools of its own, and can name them as Codex's are named. */
  private readonly broughtTools = new Set<unknown>();

  /** Gives null for what is not a JSON object. */
  record(json: string): string | null {
    const record = parseObject(json);
    return record && rewrite(json, this.rule(this.placeOf(record)));
  }

  string(kind: Kind, value: string): string {
    const { filler, texts } = this;
    const keptIf = (stays: unknown) => (stays ? value : filler.name(value));
    switch (kind) {
      case "number":
        return keptIf(DECIMAL.test(value));
      case "time":
        return keptIf(TIME.test(value));
      case "id":
        return keptIf(ID.test(value));
      case "model":
        return keptIf(isPublicModel(value) && this.models.add(value));
      case "version":
        return keptIf(VERSION.test(value));
      case "word":
        return keptIf(WORDS.has(value));
      case "error-code":
        return keptIf(isErrorCode(value));
      case "trigger":
        return value.replace(/[^_]+/g, (word) => (TRIGGER_WORDS.has(word) ? word : filler.name(word)));
      case "agent":
        return timeInId(value) === null ? texts.name(value) : value;
      case "name":
      case "handle":
      case "tool":
      case "command":
      case "script":
        return texts[kind](value);
      case "text":
        return texts.message(value);
      case "error":
        return this.error(value);
      case "command-output":
        return texts.output(value, IN_PREAMBLE);
      case "script-output":
        return texts.output(value, IN_PREAMBLE, IN_SCRIPT_OUTPUT);
      case "foreign-output":
        return texts.output(value, IN_FOREIGN_PREAMBLE);
      case "call":
        return filler.code(value);
      case "private":
        return filler.prose(value);
    }
  }

  private placeOf(record: JsonObject): Place {
    const { type, payload } = record;
    if (!isObject(payload)) return type === undefined ? BARE_RECORD : itemPlaces(this.toolOf(record)).bare;
    if (type === "response_item") return itemPlaces(this.toolOf(payload)).enveloped;
    if (type === "session_meta")
      for (const tool of asArray(payload.dynamic_tools)) this.broughtTools.add(asObject(tool).name);
    return recordPlace(asString(type), asString(payload.type));
  }

  private toolOf({ type, name, namespace, call_id }: JsonObject): ToolPlaces {
    if (type === "function_call_output" && name && !call_id) return HANDED_PROMPT;
    if (!asString(type)?.endsWith("_call")) return this.toolOfCall.get(call_id) ?? FOREIGN_TOOL;
    const tool = type === "local_shell_call" ? "local_shell" : (asString(name) ?? "");
    const isOwn = typeof namespace === "string" ? NAMESPACES.includes(namespace) : !this.broughtTools.has(tool);
    const places = (isOwn && TOOL_PLACES.get(tool)) || FOREIGN_TOOL;
    if (typeof call_id === "string") this.toolOfCall.set(call_id, places);
    return places;
  }

  private rule(place: Place): ValueRule {
    const { kind, fields, inString } = place;
    const { filler } = this;
    return entryOf(this.made, place, () => ({
      string: (value) => (inString ? this.json(value, inString) : null) ?? this.string(kind, value),
      number: (written) => (this.keepsNumber(kind, written) ? written : filler.digits(written)),
      field: (key) => this.field(key, place),
      whole(container, written) {
        const isListed = fields !== undefined || (container === "array" && kind !== "private" && kind !== "call");
        return isListed && container !== "nested array" ? null : filler.outline(written());
      },
    }));
  }

  private keepsNumber(kind: Kind, written: string): boolean {
    return kind === "number" || kind === "time" || (kind === "error-code" && isErrorCode(written));
  }

  private field(key: string, { kind, fields, mayGainUsage }: Place): ReturnType<ValueRule["field"]> {
    const listed = fields?.get(key);
    if (listed) return { key, rule: this.rule(listed) };
    if (kind === "word" || kind === "error-code") return { key: this.string(kind, key), rule: this.rule(PRIVATE) };
    if (!mayGainUsage) return { key: this.filler.name(key), rule: this.rule(PRIVATE) };
    return this.unknownField(key, 0);
  }

  /** Usage in a place that is not known is worth a warning, and the copy should give it too. Nothing else stays. */
  private unknownField(key: string, depth: number): ReturnType<ValueRule["field"]> {
    const { filler } = this;
    if (USAGE_KEY.test(key)) return { key, rule: this.rule(COUNT) };
    if (depth === 0 && key.endsWith(COUNT_SUFFIX))
      return { key: filler.name(key.slice(0, -COUNT_SUFFIX.length)) + COUNT_SUFFIX, rule: this.rule(COUNT) };
    const closed = this.rule(PRIVATE);
    if (depth === DEEPEST_UNKNOWN || TOOL_DATA.has(key)) return { key: filler.name(key), rule: closed };
    const rule: ValueRule = {
      ...closed,
      field: (inner) => this.unknownField(inner, depth + 1),
      whole: (container, written) =>
        container !== "nested array" && HOLDS_USAGE.test(written()) ? null : closed.whole(container, written),
    };
    return { key: filler.name(key), rule };
  }

  /** Gives null for what is not a JSON object. */
  private json(text: string, place: Place): string | null {
    return text.startsWith("{") && parseObject(text) ? rewrite(text, this.rule(place)) : null;
  }

  /** Codex quotes the provider's answer in the middle of its own message. */
  private error(message: string): string {
    const [start, end] = [message.indexOf("{"), message.lastIndexOf("}") + 1];
    const answer = start === -1 ? null : this.json(message.slice(start, end), PROVIDERS_ERROR);
    if (answer === null) return this.texts.error(message);
    return this.texts.error(message.slice(0, start)) + answer + this.texts.error(message.slice(end));
  }
}
