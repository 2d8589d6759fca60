import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ArchiveError } from "../../src/files/archives.ts";
import { chunksReadAhead, unpacked } from "../../src/files/bytes.ts";
import { chunksOf, EXAMPLE_LINES, zstd } from "../codex/support.js";
import { example, fileWith, textOf } from "../support/files.js";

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

test("a file that is read ahead gives all its bytes in order, and a missing one a clear error", async () => {
  const content = Buffer.concat(Array(20).fill(TEXT));
  const chunks = [];
  for await (const chunk of chunksReadAhead(fileWith(content))) chunks.push(Buffer.from(chunk));
  expect([chunks.length > 2, Buffer.concat(chunks).equals(content)]).toEqual([true, true]);
  await expect(chunksReadAhead("missing").next()).rejects.toThrow("cannot read missing: no such file");
});

describe("zstd", () => {
  test("a wrong checksum is a fault after all of the text, in chunks of any size", async () => {
    const archive = execFileSync("zstd", ["--check"], { input: TEXT });
    archive[archive.length - 1] ^= 1;
    for (const chunkBytes of [7, 1000, 2 ** 18]) {
      const { bytes, fault } = await drain(unpacked, archive, chunkBytes);
      expect([bytes.equals(TEXT), fault]).toEqual([true, expect.stringContaining("checksum is wrong")]);
    }
  });

  test("a shard that Codex compressed unpacks as with the zstd program", async () => {
    const shard = fs.readFileSync(example("bundle/payloads/000001.zst"));
    const { bytes } = await drain(unpacked, shard, 1000);
    expect(bytes.equals(execFileSync("zstd", ["-d"], { input: shard, maxBuffer: 2 ** 26 }))).toBe(true);
  });

  test("pzstd's first frame is skipped", async () => {
    const archive = Buffer.concat([Buffer.from("502a4d180400000000000000", "hex"), zstd("text")]);
    expect(String((await drain(unpacked, archive)).bytes)).toBe("text");
  });

  test("a small archive of a huge text is unpacked a little at a time", async () => {
    const before = process.memoryUsage().arrayBuffers;
    const chunks = unpacked([zstd("", 4000)]);
    expect((await chunks.next()).value.length).toBeGreaterThan(0);
    expect(process.memoryUsage().arrayBuffers - before).toBeLessThan(64 * 2 ** 20);
    await chunks.return();
  });

  test("a window of 1 GiB is refused", async () => {
    const archive = zstd("text").fill(0xa0, 5, 6);
    expect((await drain(unpacked, archive)).fault).toContain("limit of 128 MiB");
  });

  test("two archives can be read in turns", async () => {
    const [first, second] = [unpacked([zstd("one")]), unpacked([zstd("two")])];
    const [one, two] = [await first.next(), await second.next()];
    expect([String(one.value), String(two.value)]).toEqual(["one", "two"]);
    await Promise.all([first.return(), second.return()]);
  });
});
