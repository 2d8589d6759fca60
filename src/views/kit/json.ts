/** `JSON.stringify` escapes the C0 controls, but not the C1 controls, which a terminal also obeys. */
export const escapeControls = (json: string): string =>
  json.replace(/[\u007f-\u009f]/g, (control) => `\\u00${control.charCodeAt(0).toString(16)}`);

/** Deep enough to reach one turn, item or row, each of which is small. */
const STREAMED_DEPTH = 4;

/** The lines of `JSON.stringify(value, null, 2)`, in pieces: a large session's document is longer than a string can be. */
export function* jsonLines(value: unknown, depth = 0, before = "", after = ""): Generator<string> {
  const indent = "  ".repeat(depth);
  const isList = Array.isArray(value);
  const entries =
    typeof value === "object" && value !== null && depth < STREAMED_DEPTH
      ? Object.entries(value).filter(([, one]) => one !== undefined)
      : [];
  if (entries.length === 0 || !(isList || entries.some(([, one]) => Array.isArray(one)))) {
    const text = escapeControls(JSON.stringify(value, null, 2));
    yield indent + before + text.replaceAll("\n", `\n${indent}`) + after;
    return;
  }
  yield indent + before + (isList ? "[" : "{");
  for (const [index, [key, one]] of entries.entries()) {
    yield* jsonLines(one, depth + 1, isList ? "" : `${JSON.stringify(key)}: `, index < entries.length - 1 ? "," : "");
  }
  yield indent + (isList ? "]" : "}") + after;
}
