import path from "node:path";
import { asString } from "../json.ts";
import { statOf } from "./home.ts";
import { readJsonLines } from "./json-lines.ts";

/** The names that threads were given, by id. Codex appends a line for each change of name. */
export async function readTitles(home: string): Promise<Map<string, string>> {
  const titles = new Map<string, string>();
  const index = path.join(home, "session_index.jsonl");
  if (!statOf(index)?.isFile()) return titles;
  await readJsonLines(index, "torn-line", (record) => {
    const id = asString(record.id);
    const title = asString(record.thread_name);
    if (id && title) titles.set(id, title);
  });
  return titles;
}
