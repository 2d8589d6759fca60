import path from "node:path";
import { entryOf } from "../../support/collections.ts";
import { readUnpacked } from "../files/bytes.ts";
import { statOf } from "../files/home.ts";
import { asArray, asNumber, asObject, asString, type JsonObject, parseObject } from "../json.ts";

const MAX_FILE_BYTES = 1024 * 1024 * 1024;
const RECORD_HEAD_BYTES = 10;

/** A shard is a zstd stream of records: a 16-bit id length, a 64-bit body length, the id and the body. */
function splitShard(bytes: Buffer): Map<string, Buffer> {
  const bodies = new Map<string, Buffer>();
  for (let at = 0; at + RECORD_HEAD_BYTES <= bytes.length; ) {
    const bodyStart = at + RECORD_HEAD_BYTES + bytes.readUInt16LE(at);
    const end = bodyStart + Number(bytes.readBigUInt64LE(at + 2));
    if (end > bytes.length) break;
    bodies.set(bytes.toString("utf8", at + RECORD_HEAD_BYTES, bodyStart), bytes.subarray(bodyStart, end));
    at = end;
  }
  return bodies;
}

/** A bundle's payloads: a file each in schema 1, records in shards in schema 3. */
export class Payloads {
  private readonly shards = new Map<number, Promise<Map<string, Buffer>>>();

  constructor(private readonly folder: string) {}

  /** Null if the payload is missing or cut short. */
  async read(reference: unknown): Promise<JsonObject | null> {
    return parseObject((await this.text(asObject(reference))) ?? "");
  }

  private async text(reference: JsonObject): Promise<string | null> {
    const file = asString(reference.path);
    if (file) return (await this.bytes(path.basename(file))).toString();
    const number = asNumber(reference.shard);
    if (number === null) return null;
    const shard = await entryOf(this.shards, number, () =>
      this.bytes(`${String(number).padStart(6, "0")}.zst`).then(splitShard),
    );
    const body = shard.get(asString(reference.raw_payload_id) ?? "")?.toString() ?? null;
    const parts = asArray(reference.parts);
    if (body === null || parts.length === 0) return body;

    // Pieces that recur between requests are stored once. The body is then the strings that stand between them.
    const between = asArray(parseObject(`{"strings":${body}}`)?.strings);
    const resolved = await Promise.all(parts.map((part) => this.text(asObject(part))));
    return resolved.includes(null) ? null : between.map((piece, index) => `${piece}${resolved[index] ?? ""}`).join("");
  }

  /** A shard has no footer while Codex is still writing it, so a cut archive is no fault in itself. */
  private async bytes(name: string): Promise<Buffer> {
    const file = path.join(this.folder, "payloads", name);
    return statOf(file) ? (await readUnpacked(file, MAX_FILE_BYTES)).bytes : Buffer.alloc(0);
  }
}
