// Takes recordings through what users do to their files. Each total stays, or a warning gives the difference.
import fs from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { json } from "../support/cli.js";
import { add, folderWith, linesOf, RECORDINGS, ROOT, readText, rolloutsIn } from "../support/files.js";
import { runs } from "../support/runs.js";

/** Copies of recordings that `codex migrate-rollouts` 0.177.3 has rewritten. */
const migrated = (name) => path.join(ROOT, "test/fixtures/migrated", name);
const MIGRATED = RECORDINGS.filter(({ name }) => fs.existsSync(migrated(name)));
const WITH_RELATIVES = RECORDINGS.filter(({ truth }) => truth.threads.length > 1);

/** The requests that a migration puts beyond counting. */
const LOST_IN_MIGRATION = {
  // Its last turn was rolled back, so no later total holds that turn's tokens. Nothing in the file shows that.
  "0.144.6-rollbacks": ({ turnIndex }) => turnIndex === 7,
  // What the subagent did up to its compaction stands in one total with what it inherited.
  "0.144.6-subagent-forked-compacts": (request, { requests }) => {
    const compaction = requests.find(({ purpose }) => purpose === "compact");
    return request.threadId === compaction.threadId && requests.indexOf(request) <= requests.indexOf(compaction);
  },
};

/** A zstd frame of stored blocks, which takes no encoder. */
function zstd(text) {
  const bytes = Buffer.from(text);
  const parts = [Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0x00, 0x38])];
  for (let from = 0; from < bytes.length; from += 65_536) {
    const block = bytes.subarray(from, from + 65_536);
    const head = Buffer.alloc(3);
    head.writeUIntLE(block.length * 8 + (from + block.length === bytes.length ? 1 : 0), 0, 3);
    parts.push(head, block);
  }
  return Buffer.concat(parts);
}

const live = (name) => `sessions/${name.slice(8, 18).replaceAll("-", "/")}/${name}`;
const archived = (name) => `archived_sessions/${name}`;
const HANDLINGS = {
  kept: (name, text) => [[live(name), text]],
  archived: (name, text) => [[archived(name), text]],
  compressed: (name, text) => [[`${live(name)}.zst`, zstd(text)]],
  copied: (name, text) => [
    [live(name), text],
    [`${archived(name)}.gz`, gzipSync(text)],
  ],
};

const filesOf = (folder, id) => rolloutsIn(folder).filter((file) => path.basename(file).includes(`-${id}`));
const sizesWarned = ({ findings }, code) =>
  findings
    .filter((one) => one.code === code)
    .map(({ message }) => Number(/([\d,]+) tokens/.exec(message)[1].replaceAll(",", "")));

/** What the running total held before the thread's first request, read from its lines. */
function totalBeforeFirstRequest({ folder, truth }, id) {
  const first = truth.requests.find(({ threadId, recorded }) => threadId === id && recorded);
  const infos = filesOf(folder, id).flatMap((file) =>
    linesOf(file).flatMap((line) => JSON.parse(line).payload?.info ?? []),
  );
  const info = first ? infos.find((one) => one.last_token_usage.total_tokens === first.usage.total) : infos.at(-1);
  return info ? info.total_token_usage.total_tokens - (first?.usage.total ?? 0) : 0;
}

async function expectToHold(recording, { migrates, handlings, deletesRoot }) {
  const { name, truth } = recording;
  const folder = migrates ? migrated(name) : recording.folder;
  const deleted = deletesRoot && truth.threads.length > 1 ? truth.threads[0].id : null;
  const files = rolloutsIn(folder).filter((file) => !filesOf(folder, deleted).includes(file));
  const home = folderWith(
    Object.fromEntries(
      files.flatMap((file, index) =>
        HANDLINGS[handlings[index % handlings.length]](path.basename(file, ".gz"), readText(file)),
      ),
    ),
  );
  const isLost = (request) => request.threadId === deleted || (migrates && LOST_IN_MIGRATION[name]?.(request, truth));
  const expected = add(truth.requests.filter((one) => one.recorded && !isLost(one)).map(({ usage }) => usage.total));
  const isCut = migrates && name === "0.144.6-subagent-forked-compacts";
  const orphans = truth.threads.filter(({ parentId }) => deleted !== null && parentId === deleted);
  const inherited = orphans.map(({ id }) => totalBeforeFirstRequest(recording, id)).filter((tokens) => tokens > 0);

  for (const document of [await json(home), await json("sessions", home, "--no-cache")]) {
    expect(document.usage.total).toBe(expected);
    expect(document.findings.map(({ code }) => code)).not.toContain("counter-gap");
    // The subagent inherited 10,511 tokens, and used 25,157 and 22,985 before the cut.
    expect(sizesWarned(document, "removed-usage")).toEqual(isCut ? [58_139] : []);
    if (!isCut) expect(sizesWarned(document, "parent-not-found").toSorted()).toEqual(inherited.toSorted());
  }
}

test.each(MIGRATED)("$name, migrated", (recording) => expectToHold(recording, { migrates: true, handlings: ["kept"] }));

test.each(WITH_RELATIVES)("$name, without its first thread", (recording) =>
  expectToHold(recording, { deletesRoot: true, handlings: ["kept"] }),
);

test("any mix of migrating, archiving, compressing, copying and deleting a parent", async () => {
  const named = (recordings) => fc.constantFrom(...recordings.map(({ name }) => name));
  const handled = fc.record({
    migrates: fc.boolean(),
    deletesRoot: fc.boolean(),
    handlings: fc.array(fc.constantFrom(...Object.keys(HANDLINGS)), { minLength: 1, maxLength: 4 }),
  });
  await fc.assert(
    fc.asyncProperty(fc.oneof(named(RECORDINGS), named(MIGRATED), named(WITH_RELATIVES)), handled, (name, options) => {
      const recording = RECORDINGS.find((one) => one.name === name);
      return expectToHold(recording, { ...options, migrates: options.migrates && MIGRATED.includes(recording) });
    }),
    { seed: 1, numRuns: runs(80) },
  );
});
