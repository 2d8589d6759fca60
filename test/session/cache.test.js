import fs from "node:fs";
import path from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { BIN, exec, inspect, json, launch } from "../support/cli.js";
import { fileWith, folderWith } from "../support/files.js";
import { idAt } from "../support/rollout.js";
import { Chat, codesOf, DAY, homeOf, openedDuring, placeOf, settle, totalsByKey } from "./homes.js";

const SECRET = "quokka";
const root = new Chat()
  .turn(`Ask the ${SECRET}.`)
  .call("c1", SECRET, "spawn_agent")
  .result("c1", JSON.stringify({ task_name: `/root/lost_${SECRET}` }))
  .answer(SECRET)
  .count([100, 0], [100, 0])
  .end();
const child = root.subagent(3, { agent_path: `/root/${SECRET}` }).say(10, SECRET);
const other = new Chat({}, 10 * DAY).say(2000);

async function setUp() {
  const home = homeOf(root, child, other);
  const cache = path.join(folderWith(), "cache");
  const env = { INSPECT_CACHE_DIR: cache };
  const total = async (...args) => (await json("sessions", home, ...args, { env })).usage.total;
  const files = () => fs.readdirSync(cache).map((name) => path.join(cache, name));
  await settle();
  return { home, cache, env, total, files };
}

afterEach(() => vi.restoreAllMocks());

test("a second run opens no rollout, whatever its period, zone, rows or prices", async () => {
  const { total } = await setUp();
  expect(await openedDuring(total)).toHaveLength(3);
  const others = ["--by", "hour", "--timezone", "Asia/Tokyo", "--cost", "--until", "2026-03-05"];
  expect(await openedDuring(async () => expect([await total(), await total(...others)]).toEqual([2110, 110]))).toEqual(
    [],
  );
});

test("only a family that changed is read again", async () => {
  const { home, total } = await setUp();
  await total();
  fs.writeFileSync(path.join(home, placeOf(child)), String(child.clone().say(1)));
  await settle();
  expect(await openedDuring(async () => expect(await total()).toBe(2111))).toEqual([root.name, child.name]);
});

test("a run over a short period leaves the other families in the cache", async () => {
  const { home, total } = await setUp();
  await total();
  fs.writeFileSync(path.join(home, placeOf(other)), String(other.clone().say(1)));
  await settle();
  await total("--since", "2026-03-10");
  expect(await openedDuring(total)).toEqual([]);
});

test("a file that has only just changed is not trusted to stay", async () => {
  const { home, total } = await setUp();
  vi.spyOn(Date, "now").mockReturnValue(fs.statSync(path.join(home, placeOf(other))).ctimeMs);
  await total();
  vi.restoreAllMocks();
  expect(await openedDuring(total)).toContain(other.name);
});

test("it is private, and holds nothing of the conversation", async () => {
  const { cache, total, files } = await setUp();
  await total("--content");
  expect([cache, ...files()].map((file) => fs.statSync(file).mode & 0o777)).toEqual([0o700, 0o600, 0o600]);
  // V8 writes a string with one byte to a character, or with two.
  for (const file of files()) expect(fs.readFileSync(file, "latin1").replaceAll("\0", "")).not.toContain(SECRET);
});

test("--no-cache neither reads nor writes it", async () => {
  const { cache, total } = await setUp();
  await total("--no-cache");
  expect(fs.existsSync(cache)).toBe(false);
  await total();
  expect(await openedDuring(() => total("--no-cache"))).toHaveLength(3);
});

test("it is never written inside a Codex home, not even through a link", async () => {
  const { home } = await setUp();
  const [ownHome, link] = [folderWith(), path.join(folderWith(), "link")];
  fs.symlinkSync(home, link);
  for (const inside of [home, link, ownHome])
    await json("sessions", home, { env: { CODEX_HOME: ownHome, INSPECT_CACHE_DIR: path.join(inside, "cache") } });
  expect([fs.readdirSync(home), fs.readdirSync(ownHome)]).toEqual([["sessions"], []]);
});

test("a damaged cache file is ignored, and replaced", async () => {
  const { total, files } = await setUp();
  await total();
  const [file] = files();
  const whole = fs.readFileSync(file);
  const flipped = (at) => whole.map((byte, index) => (index === at ? byte ^ 4 : byte));
  const places = Array.from({ length: 30 }, (_, n) => Math.floor((n * whole.length) / 30));
  for (const damaged of places.flatMap((at) => [whole.subarray(0, at), flipped(at)])) {
    fs.writeFileSync(file, damaged);
    expect(await openedDuring(async () => expect(await total()).toBe(2110))).toHaveLength(3);
  }
  expect(await openedDuring(total)).toEqual([]);
});

test("a folder that cannot be made, or a full disk, changes nothing in the output", async () => {
  const { home, env, files } = await setUp();
  const expected = await inspect("sessions", home, "--no-cache");
  expect(await inspect("sessions", home, { env: { INSPECT_CACHE_DIR: path.join(fileWith(""), "cache") } })).toEqual(
    expected,
  );
  vi.spyOn(fs, "createWriteStream").mockImplementation(() => {
    throw Object.assign(new Error("no space left on device"), { code: "ENOSPC" });
  });
  expect(await inspect("sessions", home, { env })).toEqual(expected);
  await expect.poll(files).toEqual([]);
});

test("what a killed run left, and what has long been unused, is removed; other files are not", async () => {
  const { cache, total, files } = await setUp();
  fs.mkdirSync(cache);
  for (const name of ["0badf00d.cache", ".inspect-1-x.partial", "notes.txt"]) {
    fs.writeFileSync(path.join(cache, name), "");
    fs.utimesSync(path.join(cache, name), 0, 0);
  }
  await total();
  expect(files().map((file) => path.basename(file))).toEqual([
    ...Array(2).fill(expect.stringMatching(/^(?!0badf00d).{8}\.cache$/)),
    "notes.txt",
  ]);
});

test("runs at once, and runs that are killed, leave a cache that gives the right answer", async () => {
  const { home, env } = await setUp();
  const args = ["sessions", home, "--json"];
  const { stdout } = await inspect(...args, "--no-cache");
  const killed = [60, 120].map((ms) => {
    const { child, exited } = launch(process.execPath, [BIN, ...args], { env: { ...process.env, ...env } });
    setTimeout(() => child.kill("SIGKILL"), ms);
    return exited;
  });
  const together = await Promise.all([exec(args, env), exec(args, env)]);
  await Promise.all(killed);
  expect([...together, await exec(args, env)].map((run) => run.stdout)).toEqual([stdout, stdout, stdout]);
});

test("another build does not use it", async () => {
  const { home, env, files } = await setUp();
  const inodeAfter = async (run) => (await run("sessions", home, { env })) && fs.statSync(files()[0]).ino;
  const built = (command, folder) => exec([command, folder], env);
  const [first, again, ofOther] = [await inodeAfter(built), await inodeAfter(built), await inodeAfter(inspect)];
  expect([again === first, ofOther === first]).toEqual([true, false]);
});

/** The list before and after a file is added to a home. No file that was there changes. */
async function beforeAndAfter(rollout, added) {
  const home = homeOf(rollout);
  await settle();
  const before = await json("sessions", home);
  fs.writeFileSync(path.join(home, "sessions", added.name), String(added));
  await settle();
  return [before, await json("sessions", home)];
}

test("a family is read again when the reviewer that it lacked appears", async () => {
  const turnId = idAt(2, "e");
  const parent = new Chat().event("entered_review_mode").begin(turnId).event("exited_review_mode").end();
  const reviewer = new Chat({ source: { subagent: "review" } }, 1).say(7, "Review.", { turn_id: turnId });
  const [before, after] = await beforeAndAfter(parent, reviewer);
  expect([codesOf(before), codesOf(after), after.rows]).toMatchObject([["child-not-found"], [], [{ threads: 2 }]]);
});

test("a fork without its parent is read again when a sibling appears that shows what was copied", async () => {
  const [first, second] = [DAY, 2 * DAY].map((seconds) =>
    new Chat({ forked_from_id: idAt(0) }, seconds)
      .say(100, "Copied slowly.", { turn_id: null })
      .say(seconds, `Own ${seconds}.`, { turn_id: null }),
  );
  const totals = (await beforeAndAfter(first, second)).map((list) => totalsByKey(list)[first.id]);
  expect(totals).toEqual([DAY + 100, DAY]);
});

test("a result that a passing read error has changed is not kept", async () => {
  const parent = new Chat().say(100, "Go.", { turn_id: null });
  const fork = parent.fork(60).say(7, "On.", { turn_id: null });
  const home = homeOf(parent, fork);
  await settle();
  const expected = await inspect("sessions", home, "--json", "--no-cache");
  const { openSync } = fs;
  for (const failsAt of [1, 2, 3, 4]) {
    const env = { INSPECT_CACHE_DIR: folderWith() };
    let opened = 0;
    const disk = vi.spyOn(fs, "openSync").mockImplementation((file, ...rest) => {
      if (String(file).endsWith(parent.name) && ++opened === failsAt)
        throw Object.assign(new Error("i/o error"), { code: "EIO", syscall: "open" });
      return openSync(file, ...rest);
    });
    await inspect("sessions", home, "--json", { env });
    disk.mockRestore();
    expect(await inspect("sessions", home, "--json", { env })).toEqual(expected);
  }
});

test.runIf(process.platform === "linux")(
  "a folder in /proc, where Node's own mkdir never returns, is done without",
  async () => {
    const { home } = await setUp();
    const expected = await inspect("sessions", home, "--no-cache");
    expect(await inspect("sessions", home, { env: { INSPECT_CACHE_DIR: "/proc/none/cache" } })).toEqual(expected);
  },
);
