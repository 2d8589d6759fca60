/** What a file is, if it is no rollout. */
export type FileKind = "exec" | "app-server" | "har" | "sse" | "watch" | "json-array" | "indented-json" | "unknown";

const SIGNS: [FileKind, RegExp][] = [
  ["har", /^\s*\{\s*"log"\s*:/],
  ["watch", /^\{"format":"rollout-inspector-capture"/m],
  ["exec", /^\{\s*"type":\s*"(?:thread\.started|turn\.(?:started|completed)|item\.completed)"/m],
  ["sse", /^(?:event: ?(?:response|codex)\.|data: ?\{)/m],
  ["app-server", /^\{.*"method":\s*"\w+\/|^\{.*"result":\s*\{.*"userAgent"/m],
  ["json-array", /^\s*\[\s*\{/],
  ["indented-json", /^\s*\{\s*\n\s*"/],
];

/** Tells the kind from the start of a file's text. */
export function kindOf(head: string): FileKind {
  return SIGNS.find(([, sign]) => sign.test(head))?.[0] ?? "unknown";
}

/** The output of `codex exec --json` begins with the id of its thread. */
export const execThreadId = (head: string): string | null =>
  /^\{\s*"type":\s*"thread\.started",\s*"thread_id":\s*"([\w-]+)"/m.exec(head)?.[1] ?? null;
