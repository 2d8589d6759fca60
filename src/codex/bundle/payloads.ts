// A bundle's events refer to their bulky payloads: a file each in schema 1, and records in shards in schema 3.
import fs from "node:fs";
import path from "node:path";
import { statOf } from "../../files/disk.ts";
import { sum } from "../../model/usage.ts";
import { entryOf } from "../../support/collections.ts";
import { fileError, InspectError } from "../../support/errors.ts";
import { asArray, asNumber, asObject, asString, type JsonObject, parseObject } from "../json.ts";
import { readShard } from "./shard.ts";

/** For one payload, and for all that is held of the shards together. */
const LIMIT_MIB = 256;

/** Codex's parts have parts of their own only a few levels deep. */
const MOST_LEVELS = 32;

function refuseAbove(bytes: number, file: string, what: string): void {
  if (bytes > LIMIT_MIB * 2 ** 20) throw new InspectError(`${file}: ${what} more than the limit of ${LIMIT_MIB} MiB`);
}

/** A reference to a record in a shard. Pieces that recur between requests are stored once, as its `parts`. */
interface Stored {
  shard: number;
  id: string;
  parts: (Stored | null)[];
}

function storedOf(reference: unknown, level = 0): Stored | null {
  const { shard, raw_payload_id, parts } = asObject(reference);
  const [number, id] = [asNumber(shard), asString(raw_payload_id)];
  if (number === null || id === null || level > MOST_LEVELS) return null;
  return { shard: number, id, parts: asArray(parts).map((part) => storedOf(part, level + 1)) };
}

const withParts = (stored: Stored | null): Stored[] => (stored ? [stored, ...stored.parts.flatMap(withParts)] : []);

export class Payloads {
  private readonly shards = new Map<number, Map<string, Buffer>>();

  private constructor(private readonly folder: string) {}

  /** Streams each shard once, and keeps only what these references need. */
  static async of(bundleFolder: string, references: readonly unknown[]): Promise<Payloads> {
    const payloads = new Payloads(path.join(bundleFolder, "payloads"));
    const wanted = new Map<number, Set<string>>();
    for (const { shard, id } of references.flatMap((reference) => withParts(storedOf(reference))))
      entryOf(wanted, shard, () => new Set()).add(id);
    let held = 0;
    for (const [shard, ids] of wanted) {
      const file = payloads.shardFile(shard);
      const reserve = (bytes: number) => {
        held += bytes;
        refuseAbove(held, file, "the histories of the bundle's compactions take");
      };
      if (statOf(file)?.isFile()) payloads.shards.set(shard, await readShard(file, ids, reserve));
    }
    return payloads;
  }

  /** Null if the payload is missing or cut short. */
  read(reference: unknown): JsonObject | null {
    const name = asString(asObject(reference).path);
    if (name) return this.readFile(path.join(this.folder, path.basename(name)));
    const stored = storedOf(reference);
    if (!stored) return null;
    const bytes = sum(withParts(stored), (part) => this.body(part)?.length ?? 0);
    refuseAbove(bytes, this.shardFile(stored.shard), "a payload takes");
    return parseObject(this.text(stored) ?? "");
  }

  private readFile(file: string): JsonObject | null {
    const stats = statOf(file);
    if (!stats?.isFile()) return null;
    refuseAbove(stats.size, file, "a payload takes");
    try {
      return parseObject(new TextDecoder().decode(fs.readFileSync(file)));
    } catch (error) {
      throw fileError("read", file, error);
    }
  }

  private text(stored: Stored | null): string | null {
    const body = stored && this.body(stored)?.toString();
    if (!stored || body == null) return null;
    if (stored.parts.length === 0) return body;
    // With parts, the body is the list of the strings that stand between them.
    const between = asArray(parseObject(`{"strings":${body}}`)?.strings);
    const parts = stored.parts.map((part) => this.text(part));
    return parts.includes(null) ? null : between.map((piece, i) => `${asString(piece)}${parts[i] ?? ""}`).join("");
  }

  private body({ shard, id }: Stored): Buffer | undefined {
    return this.shards.get(shard)?.get(id);
  }

  private shardFile(shard: number): string {
    return path.join(this.folder, `${String(shard).padStart(6, "0")}.zst`);
  }
}
