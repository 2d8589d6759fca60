/** `JSON.stringify` escapes the C0 controls, but not the C1 controls or the marks that reverse the direction of text. */
export const escapeControls = (json: string): string =>
  json.replace(
    /[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g,
    (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

/** Deep enough to reach one turn, item or row, each of which is small. */
const STREAMED_DEPTH = 4;

const isList = (value: unknown): value is Iterable<unknown> =>
  typeof value === "object" && value !== null && Symbol.iterator in value;

/** A list that is made as it is read, such as a generator's. `JSON.stringify` would write it as `{}`. */
const isLazy = (value: unknown): boolean => isList(value) && !Array.isArray(value);

const isStreamedAt = (depth: number) => (depth < STREAMED_DEPTH ? isList : isLazy);

/** Whether a value is written in one piece, because it neither is nor directly holds a list that is streamed. */
function isOnePiece(value: unknown, depth: number): boolean {
  const isStreamed = isStreamedAt(depth);
  return typeof value !== "object" || value === null || !(isStreamed(value) || Object.values(value).some(isStreamed));
}

const indented = (json: string, indent: string): string =>
  indent + escapeControls(json).replaceAll("\n", `\n${indent}`);

/** Thousands of small rows or findings are written several times faster in slices than one by one. */
const SLICE_LENGTH = 256;

function* slicedLines(list: readonly unknown[], indent: string): Generator<string> {
  for (let at = 0; at < list.length; at += SLICE_LENGTH) {
    const elements = JSON.stringify(list.slice(at, at + SLICE_LENGTH), null, 2).slice("[\n".length, -"\n]".length);
    yield indented(elements, indent) + (at + SLICE_LENGTH < list.length ? "," : "");
  }
}

function* listLines(list: Iterable<unknown>, depth: number, before: string, after: string): Generator<string> {
  const indent = "  ".repeat(depth);
  const elements = list[Symbol.iterator]();
  let next = elements.next();
  if (next.done) return yield `${indent}${before}[]${after}`;
  yield `${indent}${before}[`;
  if (Array.isArray(list) && list.every((element) => isOnePiece(element, depth + 1))) {
    yield* slicedLines(list, indent);
  } else {
    while (!next.done) {
      const { value } = next;
      next = elements.next();
      yield* jsonLines(value ?? null, depth + 1, "", next.done ? "" : ",");
    }
  }
  yield `${indent}]${after}`;
}

/**
 * The lines of `JSON.stringify(value, null, 2)`, in pieces, since a large session's document is longer than a string
 * can be. A generator is written as a list, provided that it is a field of the document, or of an object in a list.
 */
export function* jsonLines(value: unknown, depth = 0, before = "", after = ""): Generator<string> {
  if (isStreamedAt(depth)(value)) return yield* listLines(value as Iterable<unknown>, depth, before, after);
  const indent = "  ".repeat(depth);
  if (isOnePiece(value, depth)) return yield indented(before + JSON.stringify(value, null, 2), indent) + after;
  const fields = Object.entries(value as object).filter(([, one]) => one !== undefined);
  yield `${indent}${before}{`;
  for (const [index, [key, one]] of fields.entries()) {
    yield* jsonLines(one, depth + 1, `${escapeControls(JSON.stringify(key))}: `, index < fields.length - 1 ? "," : "");
  }
  yield `${indent}}${after}`;
}
