import type { Finding, FindingCode } from "../../model/findings.ts";
import type { Source } from "../../model/source.ts";
import { type JsonObject, parseObject } from "../json.ts";
import { ArchiveError, type Chunks, fileChunks, unpacked } from "./bytes.ts";
import { damageList, LineSplitter, lineText } from "./lines.ts";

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
