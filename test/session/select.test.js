import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { selectorOf } from "../../src/cli/selector.ts";
import { asRead, select } from "../../src/session/session.ts";
import { json } from "../support/cli.js";
import { folderWith } from "../support/files.js";
import { Chat, DAY, homeOf, openedDuring, placeOf, settle } from "./homes.js";

const git = (url) => ({ git: { repository_url: url } });
const shop = new Chat().say(100, `${"Look at this log. ".repeat(100)}Why is the Checkout slow?`);
const helper = shop.subagent(10, { cwd: "/srv/blog" }).say(10, "Read the cart.");
const nested = helper.subagent(20).say(1);
const fork = shop.fork(10 * DAY, { cwd: "/srv/blog-old" }).say(2000);
const blog = new Chat({ cwd: "/srv/blog", ...git("git@github.com:acme/site.git") }, 20 * DAY).say(
  30_000,
  "Fix a typo.",
);
const NAMES = new Map(Object.entries({ shop, helper, nested, fork, blog }).map(([name, { id }]) => [id, name]));
const home = homeOf(shop, helper, nested, fork, blog);

const OPTIONS = { needs: ["history", "calls"], content: false, with: [], stateFolder: null };

async function families(flags = {}, { names = [home], ...more } = {}) {
  const found = [];
  for await (const { threads } of select(names, { ...selectorOf(flags), ...more }, OPTIONS).results(
    asRead(OPTIONS.needs),
    null,
  ))
    found.push(threads.map(({ id }) => NAMES.get(id)).join(" "));
  return found;
}

test.each([
  [{}, ["shop helper nested", "fork", "blog"]],
  [{ since: "2026-03-12" }, ["fork", "blog"]],
  [{ until: "2026-03-11" }, ["shop helper nested"]],
  [{ since: "2026-03-02T10:00:21Z", until: "2026-03-03" }, ["shop helper nested"]],
  [{ since: "2026-03-03", until: "2026-03-11" }, []],
  [{ project: "BLOG" }, ["fork", "blog"]],
  [{ project: "blog/" }, ["blog"]],
  [{ project: "acme/site" }, ["blog"]],
  [{ project: "github" }, []],
  // The end of a long prompt counts. The fork's copy of it does not.
  [{ grep: "checkout slow" }, ["shop helper nested"]],
  [{ grep: "the cart" }, ["shop helper nested"]],
  [{ grep: "Done." }, []],
  [{ grep: "typo", project: "shop" }, []],
])("%j selects whole families, the same in every command", async (flags, expected) => {
  expect(await families(flags)).toEqual(expected);
  const args = Object.entries(flags).flatMap(([name, value]) => [`--${name}`, value]);
  const { rows } = await json("sessions", home, ...args);
  expect(rows.map(({ key }) => NAMES.get(key)).sort()).toEqual(expected.map((names) => names.split(" ")[0]).sort());
});

test("a selector can also turn down a named session", async () => {
  const names = [path.join(home, placeOf(shop))];
  expect(await families({ project: "shop" }, { names })).toEqual(["shop helper nested"]);
  expect(await families({ since: "2026-04" }, { names })).toEqual([]);
});

test("a family is read only when its turn comes", async () => {
  const sessions = select([home], selectorOf({}), OPTIONS).results(asRead(OPTIONS.needs), null)[Symbol.asyncIterator]();
  await sessions.next();
  expect(await openedDuring(() => sessions.next())).toEqual([fork.name]);
});

test("given threads bring their whole family, from its root", async () => {
  expect(await families({}, { threadIds: new Set([nested.id]) })).toEqual(["shop helper nested"]);
});

test("--since looks at the end of an older file once, and then leaves it alone", async () => {
  const sessions = () => json("sessions", home, "--since", "2026-03-20");
  await settle();
  await sessions();
  expect(await openedDuring(sessions)).toEqual([]);
});

test("a file that grew while its modification time stood still is in the period, and is the latest", async () => {
  const running = shop
    .clone()
    .wait(60 * DAY)
    .say(7, "x".repeat(100_000));
  running.lines.push(running.lines.findLast((line) => JSON.stringify(line).length > 100_000));
  const stale = homeOf(running, blog);
  fs.utimesSync(path.join(stale, placeOf(running)), new Date(), new Date(shop.time));
  expect((await json("sessions", stale, "--since", "2026-04-20")).usage.total).toBe(7);
  expect((await json({ env: { CODEX_HOME: stale } })).threads[0].id).toBe(running.id);
});

test("--since finds a session that was resumed, with its old children", async () => {
  const resumed = shop
    .clone()
    .wait(30 * DAY)
    .say(7);
  const names = [homeOf(resumed, helper, nested, blog)];
  expect(await families({ since: "2026-03-30" }, { names })).toEqual(["shop helper nested"]);
  expect((await json("sessions", ...names, "--since", "2026-03-30")).usage.total).toBe(7);
});

test("--since does not trust a date from before the thread was made", async () => {
  const names = [homeOf(blog)];
  fs.utimesSync(path.join(names[0], placeOf(blog)), 0, new Date("1985-10-26"));
  expect(await families({ since: "2026-03-20" }, { names })).toEqual(["blog"]);
});

test("a file that joins rollouts adds each thread once, in its family", async () => {
  const names = [folderWith({ "all.jsonl": `${blog}${helper}${fork}`, [shop.name]: shop, [fork.name]: fork })];
  expect((await families({}, { names })).sort()).toEqual(["blog", "fork", "shop helper"]);
  expect((await json("sessions", ...names)).usage.total).toBe(32_110);
});

test("children that name each other as parent are still counted", async () => {
  const first = new Chat(
    { source: { subagent: { thread_spawn: { parent_thread_id: nested.id } } }, id: helper.id },
    10,
  );
  expect((await json("sessions", homeOf(first.say(5), nested))).usage.total).toBe(6);
});
