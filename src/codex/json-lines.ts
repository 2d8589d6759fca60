import path from "node:path";
import { ArchiveError } from "../files/archives.ts";
import { type Chunks, fileChunks, unpacked } from "../files/bytes.ts";
import { statOf } from "../files/disk.ts";
import { damageList, LineSplitter, lineText } from "../files/lines.ts";
import type { Finding, FindingCode } from "../model/findings.ts";
import type { Source } from "../model/source.ts";
import { asString, type JsonObject, parseObject } from "./json.ts";

/** Reads a file of JSON lines that is no rollout. Gives a finding with `code` for each line that is no JSON object. */
export async function readJsonLines(
  file: string,
  code: FindingCode,
  onRecord: (record: JsonObject, source: Source) => void,
  chunks: Chunks = fileChunks(file),
): Promise<Finding[]> {
  const findings: Finding[] = [];
  const listed = damageList();
  const splitter = new LineSplitter(file, {
    line(scanned) {
      const text = lineText(scanned);
      const line = scanned.number;
      const record = parseObject(text);
      if (record) onRecord(record, { file, line });
      const message = record || text === "" ? null : listed("the line is cut short or is no JSON");
      if (message) findings.push({ code, source: { file, line }, message });
    },
  });
  try {
    for await (const chunk of unpacked(chunks)) splitter.push(chunk);
  } catch (error) {
    if (!(error instanceof ArchiveError)) throw error;
    findings.push({ code, source: { file, line: splitter.lines + 1 }, message: "the archive is cut short or corrupt" });
  }
  splitter.flush();
  return findings;
}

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
