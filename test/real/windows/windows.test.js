// Every command on Windows, as far as Wine stands in for it. The home folder has its default place, as have cache and state.
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { eventually, output as outputHere } from "../../support/cli.js";
import { example, ROOT, readText } from "../../support/files.js";
import { spansOfLines, tokensOf } from "../../support/otlp.js";
import { Rollout, START } from "../../support/rollout.js";
import { startWindows } from "./wine.js";

/** What the mock server billed for the example. Its folder's name needs quotes. */
const EXAMPLE_TOKENS = 217_348;
const SESSION = "C:\\Ada's work\\session";

let windows;

beforeAll(async () => {
  windows = await startWindows();
  fs.cpSync(example("session"), windows.onLinux(SESSION), { recursive: true });
});
afterAll(() => windows?.close());

async function output(...args) {
  const { status, stdout, stderr } = await windows.startInspect(...args).ended;
  expect(status, stderr).toBe(0);
  return stdout;
}

const json = async (...args) => JSON.parse(await output(...args, "--json"));

/** A rollout that began a minute ago. */
const recent = (cwd) => new Rollout({ cwd, id: randomUUID() }, Math.floor((Date.now() - START) / 1000) - 60);

/** Writes a rollout into the user's Codex home, or into another, and gives its path on this machine. */
function save(rollout, home = `${windows.home}\\.codex`) {
  const day = rollout.name.slice("rollout-".length).split(/[-T]/, 3).join("\\");
  const file = windows.onLinux(`${home}\\sessions\\${day}\\${rollout.name}`);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, String(rollout));
  return file;
}

/** Windows can leave a file's modification time as it is while Codex holds the file open. */
const makeStale = (file) => fs.utimesSync(file, new Date(START), new Date(START));

test("the report, explain, context and trace read a session", async () => {
  expect((await json(SESSION)).usage.total).toBe(EXAMPLE_TOKENS);
  expect(await output("explain", SESSION)).toMatch(/rollout-.*\.jsonl/);
  expect(await output("context", SESSION)).toContain("198,291 input tokens");
  expect(await output("trace", SESSION)).toContain("exec git");
});

test("explain joins a session with a bill", async () => {
  fs.copyFileSync(example("bill.json"), windows.onLinux("C:\\bill.json"));
  const here = await outputHere("explain", example("session"), "--bill", example("bill.json"));
  const numbersIn = (text) => text.match(/\d{1,3}(?:,\d{3})+/g);
  expect(numbersIn(here)).toContain("217,348");
  expect(numbersIn(await output("explain", SESSION, "--bill", "C:\\bill.json"))).toEqual(numbersIn(here));
});

test("savings replays a session, and reads a config.toml as Notepad saves it", async () => {
  const twin = path.join(ROOT, "test/fixtures/twins/output-direct");
  fs.cpSync(twin, windows.onLinux("C:\\twin\\sessions"), {
    recursive: true,
    filter: (file) => !file.endsWith(".json"),
  });
  expect(await output("savings", "C:\\twin")).toContain("Cut tool outputs");
  fs.writeFileSync(windows.onLinux("C:\\twin\\config.toml"), "\ufefftool_output_token_limit = 4000\r\n");
  expect((await json("savings", "C:\\twin")).alreadySet).toEqual(["tool_output_token_limit"]);
});

test("show takes a path with a drive and a line, and the page prints such a command as Windows needs it", async () => {
  const file = `${SESSION}\\${fs.readdirSync(example("session"))[0]}`;
  expect(await output("show", `${file}:1`)).toContain("session_meta");
  await output(SESSION, "--content", "--html", "C:\\page.html");
  expect(readText(windows.onLinux("C:\\page.html"))).toContain(JSON.stringify(`inspect show "${file}":`));
});

test("redact writes a copy with the same figures, and says how to open it", async () => {
  expect(await output("redact", SESSION, "--out", "C:\\my copy")).toContain('inspect "C:\\my copy"');
  expect((await json("C:\\my copy")).usage.total).toBe(EXAMPLE_TOKENS);
});

test("export writes a file, and sends to a receiver", async () => {
  const total = (text) => spansOfLines(text).reduce((tokens, span) => tokens + tokensOf(span), 0);
  await output("export", SESSION, "--out", "C:\\spans.jsonl");
  expect(total(readText(windows.onLinux("C:\\spans.jsonl")))).toBe(EXAMPLE_TOKENS);

  // The receiver has to be in Wine's network, so it is a program of Windows too.
  const receiver = windows.startNode(
    "-e",
    `http.createServer(async (request, response) => {
      const body = Buffer.concat(await request.toArray());
      console.log(String(request.headers["content-encoding"] ? zlib.gunzipSync(body) : body));
      response.setHeader("content-type", "application/json").end("{}");
    }).listen(0, "127.0.0.1", function () { console.error(this.address().port); })`,
  );
  await eventually(() => receiver.output().stderr).toMatch(/^\d+\n/);
  const endpoint = `http://127.0.0.1:${receiver.output().stderr.trim()}`;
  await output("export", SESSION, "--endpoint", endpoint, "--protocol", "http/json");
  expect(total(receiver.output().stdout)).toBe(EXAMPLE_TOKENS);
});

test("sessions and limits find the user's home, and give the same from the cache", async () => {
  const rate_limits = { primary: { used_percent: 12, window_minutes: 300, resets_in_seconds: 3600 } };
  const rollout = recent(`${windows.home}\\shop`).turn().answer().count([900, 100], [900, 100], { rate_limits }).end();
  save(rollout);
  const [first, second] = [await output("sessions", "--by", "project"), await output("sessions", "--by", "project")];
  expect(first).toContain("1,000");
  expect(second).toBe(first);
  expect(await output("limits")).toContain("12%");
  expect(await output(rollout.id)).toContain("~\\shop");
});

test("a folder is one project, however its path is spelled", async () => {
  for (const cwd of ["C:\\shop", "c:\\shop", "\\\\?\\C:\\shop"]) save(recent(cwd).chat([9, 1], [9, 1]), "C:\\spelled");
  const { rows } = await json("sessions", "C:\\spelled", "--by", "project");
  expect(rows.map(({ usage }) => usage.total)).toEqual([30]);
});

test("a rollout that grows while its modification time stands still is counted and followed", async () => {
  const rollout = recent("C:\\shop").chat([900, 100], [900, 100]);
  makeStale(save(rollout, "C:\\stale"));
  expect((await json("sessions", "C:\\stale", "--since", "1h")).usage.total).toBe(1000);

  const file = save(rollout);
  makeStale(file);
  const watch = windows.startInspect("watch");
  await eventually(() => Object.values(watch.output()).join("")).toMatch(/Watching/);
  const written = String(rollout).length;
  fs.appendFileSync(file, String(rollout.wait(60).chat([5100, 221], [4200, 121])).slice(written));
  makeStale(file);
  await eventually(() => watch.output().stdout).toContain("4,321");
});

test("a file is replaced although another program has it open for a moment", async () => {
  const file = "C:\\held.html";
  fs.writeFileSync(windows.onLinux(file), "old");
  // 0x10000000 is libuv's flag for opening a file without sharing it, as a virus scanner does.
  const holder = windows.startNode(
    "-e",
    `const held = fs.openSync(process.argv[1], 0x10000000);
    console.log("held");
    setTimeout(() => fs.closeSync(held), 1500);`,
    file,
  );
  await eventually(() => holder.output().stdout).toContain("held");
  await output(SESSION, "--html", file);
  expect(readText(windows.onLinux(file))).toContain("<html");
});
