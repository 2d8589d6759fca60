import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { openedDuring, settle } from "../../session/homes.js";
import { json, output } from "../../support/cli.js";
import { example, folderWith } from "../../support/files.js";

const FOLDERS = ["session", "fork", "restart"].map((name) => example(name));
const withCache = () => ({ env: { INSPECT_CACHE_DIR: folderWith() } });

// The example's first thread runs from 21:14:23 to 21:14:31, so the last two periods cut through it.
test.each([
  [[]],
  [["--cost", "--limit", "50"]],
  [["--since", "2026-12-25T21:14:26"]],
  [["--until", "2026-12-25T21:14:27"]],
])("the table is the same from the cache, with its prompts and labels: %j", async (flags) => {
  const [args, cached] = [["context", ...FOLDERS, ...flags], withCache()];
  await settle();
  await output("context", ...FOLDERS, cached);
  const expected = await output(...args, "--no-cache");
  expect([await output(...args, cached), await output(...args, cached)]).toEqual([expected, expected]);
});

test("a second look opens no rollout, also over another period that holds the same families", async () => {
  const cached = withCache();
  const look = (since) => json("context", ...FOLDERS, "--limit", "3", "--since", since, cached);
  await settle();
  await look("2026-12-01");
  expect(await openedDuring(() => look("2026-12-20"))).toEqual([]);
});

test("the cache holds no prompt and no command line", async () => {
  const cached = withCache();
  await settle();
  const table = await output("context", ...FOLDERS, "--limit", "50", cached);
  const folder = cached.env.INSPECT_CACHE_DIR;
  const kept = fs
    .readdirSync(folder)
    .map((name) => fs.readFileSync(path.join(folder, name), "latin1").replaceAll("\0", ""));
  expect([table.includes("Customers say"), kept.join().includes("tool-output")]).toEqual([true, true]);
  expect(kept.join()).not.toMatch(/Customers say|Back from lunch|tools\.exec_command|Script completed/);
});

test("--limit shortens the lists in JSON, which says by how much", async () => {
  const [[all], [few]] = [await json("context", FOLDERS[0]), await json("context", FOLDERS[0], "--limit", "2")].map(
    ({ threads }) => threads,
  );
  const carried = ({ items }) => items.map(({ carriedTokens }) => carriedTokens);
  expect(carried(few)).toEqual(
    carried(all)
      .sort((a, b) => b - a)
      .slice(0, 2),
  );
  expect([few.omitted.items, few.omitted.turns, all.omitted]).toEqual([all.items.length - 2, 4, undefined]);
});
