import { describe, expect, test } from "vitest";
import { readBundles } from "../../../src/codex/bundle/read.ts";
import { folderWith } from "../../support/files.js";
import { zstd } from "../support.js";

function head(id, length) {
  const bytes = Buffer.alloc(10);
  bytes.writeUInt16LE(id.length);
  bytes.writeBigUInt64LE(BigInt(length), 2);
  return Buffer.concat([bytes, Buffer.from(id)]);
}

const stored = (id, body) => Buffer.concat([head(id, body.length), Buffer.from(body)]);
const inShard = (id, parts) => ({ raw_payload_id: id, shard: 1, parts });

/** A bundle of one install, whose checkpoint is `reference`. */
async function read(reference, payloads, manifest = {}) {
  const payload = { type: "compaction_installed", compaction_id: "c", checkpoint_payload: reference };
  const folder = folderWith({
    "manifest.json": JSON.stringify({ schema_version: 3, root_thread_id: "t", ...manifest }),
    "trace.jsonl": `${JSON.stringify({ wall_time_unix_ms: 5, thread_id: "t", payload })}\n`,
    ...Object.fromEntries(Object.entries(payloads).map(([name, content]) => [`payloads/${name}`, content])),
  });
  const [{ installs, findings }] = await readBundles([folder], new Set(["t"]));
  return { sent: installs[0].sent, installed: installs[0].installed, findings: findings.map(({ code }) => code) };
}

const CHECKPOINT = '{"input_history":[1,22,333],"replacement_history":[4]}';
const SIZES = { sent: { items: 3, bytes: 10 }, installed: { items: 1, bytes: 3 }, findings: [] };
const MISSING = { sent: null, installed: null, findings: ["cut-bundle"] };

describe("the histories of an install", () => {
  test("come from a file of their own in schema 1", async () => {
    expect(await read({ path: "payloads/8.json" }, { "8.json": CHECKPOINT })).toEqual(SIZES);
  });

  test("come from a shard that Codex is still writing", async () => {
    const shard = zstd(Buffer.concat([stored("other", "{}"), stored("p", CHECKPOINT)])).subarray(0, -3);
    expect(await read(inShard("p"), { "000001.zst": shard })).toEqual(SIZES);
  });

  test("are put together from their parts", async () => {
    const shard = zstd(Buffer.concat([stored("a", "22"), stored("p", JSON.stringify(CHECKPOINT.split("22")))]));
    expect(await read(inShard("p", [inShard("a")]), { "000001.zst": shard })).toEqual(SIZES);
    expect(await read(inShard("p", [inShard("lost")]), { "000001.zst": shard })).toEqual(MISSING);
  });

  test("are found behind a huge record that nothing refers to", async () => {
    const shard = Buffer.concat([zstd(head("huge", 300 * 2 ** 20), 300), zstd(stored("p", CHECKPOINT))]);
    expect(await read(inShard("p"), { "000001.zst": shard })).toEqual(SIZES);
  });

  test.each([
    ["no shard", {}],
    ["a cut record", { "000001.zst": zstd(stored("p", CHECKPOINT).subarray(0, -5)) }],
  ])("are unknown with %s", async (_, payloads) => {
    expect(await read(inShard("p"), payloads)).toEqual(MISSING);
  });
});

describe("a refusal names the file and the limit", () => {
  test("for a huge payload", async () => {
    const shard = zstd(head("p", 600 * 2 ** 20), 600);
    await expect(read(inShard("p"), { "000001.zst": shard })).rejects.toThrow(/000001\.zst: .* limit of 256 MiB/);
  });

  test("for a payload that is one part over and over", async () => {
    const shard = Buffer.concat([zstd(stored("p", "[]")), zstd(head("a", 2 ** 20), 1)]);
    const reference = inShard("p", Array(300).fill(inShard("a")));
    await expect(read(reference, { "000001.zst": shard })).rejects.toThrow(/000001\.zst: .* limit of 256 MiB/);
  });

  test("for a huge manifest", async () => {
    await expect(read(null, {}, { pad: "a".repeat(2 ** 21) })).rejects.toThrow(/manifest .* limit of 1 MiB/);
  });
});
