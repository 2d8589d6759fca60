/** What becomes of a JSON value. The entries of an array have the array's rule. */
export interface Rule {
  string(value: string): string;
  /** Takes and gives the number as it is written. */
  number(written: string): string;
  /** For a field of an object: its new key, and the rule for its value. */
  field(key: string): { key: string; rule: Rule };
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

/**
 * Replaces the keys, strings and numbers of valid JSON where they stand. Parsing it and writing it anew would turn
 * `5.0` into `5`, and so move the byte offsets by which a fork points into its parent's file.
 */
export function rewrite(json: string, outermost: Rule): string {
  const token = new RegExp(TOKEN);
  const open: { rule: Rule; isObject: boolean }[] = [];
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

  for (let match = token.exec(json); match; match = token.exec(json)) {
    const { 0: text, index } = match;
    if (text === "{" || text === "[") {
      atKey = text === "{";
      open.push({ rule, isObject: atKey });
    } else if (text === ",") {
      ({ rule, isObject: atKey } = open.at(-1) ?? { rule, isObject: false });
    } else if (text === "}" || text === "]") {
      open.pop();
    } else {
      if (text === '"') token.lastIndex = stringEnd(json, index);
      const value =
        text === '"' ? JSON.stringify(replaced(JSON.parse(json.slice(index, token.lastIndex)))) : rule.number(text);
      rewritten += json.slice(copied, index) + value;
      copied = token.lastIndex;
    }
  }
  return rewritten + json.slice(copied);
}
