import fs from "node:fs";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ArchiveError, unpacked } from "../../../src/codex/files/bytes.ts";
import { withScript } from "../../../src/codex/files/zstd.ts";
import { example, textOf } from "../../support/files.js";
import { chunksOf, EXAMPLE_LINES, zstd } from "../support.js";

const TEXT = Buffer.from(textOf(EXAMPLE_LINES));

async function drain(unpack, archive, chunkBytes = 2 ** 18) {
  const chunks = [];
  let fault = null;
  try {
    for await (const chunk of unpack(chunksOf(archive, chunkBytes))) chunks.push(Buffer.from(chunk));
  } catch (error) {
    if (!(error instanceof ArchiveError)) throw error;
    fault = error.message;
  }
  return { bytes: Buffer.concat(chunks), fault };
}

describe.each([
  ["gzip", unpacked, gzipSync],
  ["zstd", unpacked, zstd],
  ["zstd without WebAssembly", withScript, zstd],
])("%s", (_, unpack, pack) => {
  test("archives joined with cat give both texts, in chunks of any size", async () => {
    await fc.assert(
      fc.asyncProperty(fc.integer({ min: 200, max: 100_000 }), async (chunkBytes) => {
        const { bytes, fault } = await drain(unpack, Buffer.concat([pack(TEXT), pack("end")]), chunkBytes);
        expect([bytes.equals(Buffer.from(`${TEXT}end`)), fault]).toEqual([true, null]);
      }),
      { numRuns: 10 },
    );
  });

  test("a cut anywhere gives what stands before it, and a fault", async () => {
    const archive = pack(TEXT);
    await fc.assert(
      fc.asyncProperty(fc.integer({ min: 20, max: archive.length - 1 }), async (length) => {
        const { bytes, fault } = await drain(unpack, archive.subarray(0, length));
        expect([bytes.equals(TEXT.subarray(0, bytes.length)), fault]).toEqual([true, expect.stringContaining("cut")]);
        expect(bytes.length).toBeGreaterThanOrEqual(length - 20_100);
      }),
    );
  });

  test("corrupt bytes are a fault", async () => {
    const archive = Buffer.concat([pack(TEXT).subarray(0, 6), Buffer.alloc(1000, 0xff)]);
    expect((await drain(unpack, archive)).fault).toContain("corrupt");
  });
});

describe("zstd", () => {
  test("two independent decoders agree on a shard that Codex compressed", async () => {
    const shard = fs.readFileSync(example("bundle/payloads/000001.zst"));
    const [ours, other] = [await drain(unpacked, shard, 1000), await drain(withScript, shard)];
    expect([ours.bytes.equals(other.bytes), ours.bytes.includes("raw_payload:")]).toEqual([true, true]);
  });

  test("pzstd's first frame is skipped", async () => {
    const archive = Buffer.concat([Buffer.from("502a4d180400000000000000", "hex"), zstd("text")]);
    expect(String((await drain(unpacked, archive)).bytes)).toBe("text");
  });

  test.each([
    ["", unpacked],
    ["without WebAssembly", withScript],
  ])("a small archive of a huge text is unpacked a little at a time %s", async (_, unpack) => {
    const before = process.memoryUsage().arrayBuffers;
    const chunks = unpack([zstd("", 4000)]);
    expect((await chunks.next()).value.length).toBeGreaterThan(0);
    expect(process.memoryUsage().arrayBuffers - before).toBeLessThan(64 * 2 ** 20);
    await chunks.return();
  });

  test("a window of 1 GiB is refused", async () => {
    const archive = zstd("text").fill(0xa0, 5, 6);
    expect((await drain(unpacked, archive)).fault).toMatch(/limit of 128 MiB|too much memory/);
  });

  test("two archives can be read in turns", async () => {
    const [first, second] = [unpacked([zstd("one")]), unpacked([zstd("two")])];
    const [one, two] = [await first.next(), await second.next()];
    expect([String(one.value), String(two.value)]).toEqual(["one", "two"]);
    await Promise.all([first.return(), second.return()]);
  });
});
