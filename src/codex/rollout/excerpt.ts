import { ArchiveError } from "../../files/archives.ts";
import { fileChunks, unpacked } from "../../files/bytes.ts";
import { LineSplitter, lineText } from "../../files/lines.ts";
import type { RawLine, RawRecord } from "../../model/excerpt.ts";
import { asObject, asString, asTime, type JsonObject, parseObject } from "../json.ts";
import { isEnvelope } from "./decode.ts";
import { recover } from "./recover.ts";

function rawRecord(whole: JsonObject): RawRecord {
  const { timestamp, type, payload, ...beside } = whole;
  const { type: innerType, ...inner } = asObject(payload);
  if (!isEnvelope(whole)) return { types: [asString(type) ?? "record"], at: asTime(timestamp), fields: whole, whole };
  const types = [type, innerType].flatMap((name) => asString(name) ?? []);
  return { types, at: asTime(timestamp), fields: { ...beside, ...inner }, whole };
}

/** The wanted lines, up to `last`, of any file of JSON lines. `linesRead` is all of them if the file ends sooner. */
export async function readExcerpt(
  file: string,
  isWanted: (line: number) => boolean,
  last: number,
): Promise<{ lines: RawLine[]; linesRead: number }> {
  const lines: RawLine[] = [];
  const splitter = new LineSplitter(file, {
    line(line) {
      if (!isWanted(line.number) || line.number > last) return;
      const text = lineText(line);
      const record = parseObject(text);
      const records = record ? [record] : recover(text).records;
      lines.push({ source: { file, line: line.number }, records: records.map(rawRecord), text: record ? null : text });
    },
  });
  try {
    for await (const chunk of unpacked(fileChunks(file))) {
      splitter.push(chunk);
      if (splitter.lines >= last) break;
    }
  } catch (error) {
    // What stands before the cut can still be shown, and the ledger's finding names the cut.
    if (!(error instanceof ArchiveError)) throw error;
  }
  splitter.flush();
  splitter.close();
  return { lines, linesRead: splitter.lines };
}
