/** What becomes of a JSON value. The entries of an array have the array's rule. */
export interface ValueRule {
  string(value: string): string;
  /** Takes and gives the number as it is written. */
  number(written: string): string;
  /** For a field of an object: its new key, and the rule for its value. */
  field(key: string): { key: string; rule: ValueRule };
  /** Gives the JSON that replaces an object or an array as a whole, or null to go into it. */
  whole(container: "object" | "array" | "nested array", written: () => string): string | null;
}

const TOKEN = /["{}[\],]|-?\d[\d.eE+-]*/g;

/** The index after the closing quote. A pattern would overflow the stack on a string of many megabytes. */
function stringEnd(json: string, start: number): number {
  for (let quote = json.indexOf('"', start + 1); ; quote = json.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (json[quote - 1 - backslashes] === "\\") backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
}

/** The index after the object or array that begins at `start`. */
function containerEnd(json: string, start: number): number {
  const mark = /["{}[\]]/g;
  mark.lastIndex = start;
  let depth = 0;
  for (let match = mark.exec(json); match; match = mark.exec(json)) {
    if (match[0] === '"') mark.lastIndex = stringEnd(json, match.index);
    else if (match[0] === "{" || match[0] === "[") depth++;
    else if (--depth === 0) break;
  }
  return mark.lastIndex;
}

/**
 * Replaces the keys, strings and numbers of valid JSON where they stand. Parsing it and writing it anew would turn
 * `5.0` into `5`, and so move the byte offsets by which a fork points into its parent's file.
 */
export function rewrite(json: string, outermost: ValueRule): string {
  const token = new RegExp(TOKEN);
  const open: { rule: ValueRule; isObject: boolean }[] = [];
  let rule = outermost;
  let atKey = false;
  let rewritten = "";
  let copied = 0;

  function replaced(value: string): string {
    if (!atKey) return rule.string(value);
    const field = rule.field(value);
    rule = field.rule;
    atKey = false;
    return field.key;
  }

  /** In place of all from `index` to where the search goes on. */
  function put(index: number, value: string): void {
    rewritten += json.slice(copied, index) + value;
    copied = token.lastIndex;
  }

  for (let match = token.exec(json); match; match = token.exec(json)) {
    const { 0: text, index } = match;
    if (text === "{" || text === "[") {
      const isObject = text === "{";
      const container = isObject ? "object" : open.at(-1)?.isObject === false ? "nested array" : "array";
      const whole = rule.whole(container, () => json.slice(index, containerEnd(json, index)));
      if (whole === null) {
        atKey = isObject;
        open.push({ rule, isObject });
      } else {
        token.lastIndex = containerEnd(json, index);
        put(index, whole);
      }
    } else if (text === ",") {
      ({ rule, isObject: atKey } = open.at(-1) ?? { rule, isObject: false });
    } else if (text === "}" || text === "]") {
      open.pop();
    } else {
      if (text === '"') token.lastIndex = stringEnd(json, index);
      const value =
        text === '"' ? JSON.stringify(replaced(JSON.parse(json.slice(index, token.lastIndex)))) : rule.number(text);
      put(index, value);
    }
  }
  return rewritten + json.slice(copied);
}
