import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { writeOutput } from "../../src/cli/files.ts";
import { BIN, inspect, output } from "../support/cli.js";
import { EXAMPLE, example, fileWith, folderWith, linesOf, ROOT, readText, rolloutsIn } from "../support/files.js";

const [PARENT, FORK] = rolloutsIn(example("fork"));
const rollout = readText(PARENT);

function bundleFile(name) {
  const copy = folderWith();
  fs.cpSync(example("bundle"), copy, { recursive: true });
  return path.join(copy, name);
}

function linkTo(target) {
  const link = path.join(folderWith(), "out.html");
  fs.symlinkSync(target, link);
  return link;
}

const EVIDENCE = {
  "a rollout": () => fileWith(rollout, path.basename(PARENT)),
  "a rollout under another name": () => fileWith(rollout, "notes.txt"),
  "a compressed rollout": () => fileWith(gzipSync(rollout), "old.bin"),
  "a rollout saved as UTF-16": () => fileWith(Buffer.from(`\ufeff${rollout}`, "utf16le"), "saved.txt"),
  "the tail of a rollout": () => fileWith(rollout.slice(-3000), "tail.txt"),
  "a rollout saved as an array": () => fileWith(JSON.stringify(linesOf(PARENT).map(JSON.parse), null, 2), "all.json"),
  "a rollout from before Codex 0.34": () => fileWith('{"id":"a-1","timestamp":"2025-09-01T10:00:00Z"}\n', "first.txt"),
  "a rollout that is still empty": () => fileWith("", path.basename(PARENT)),
  "a link to a rollout": () => linkTo(fileWith(rollout, "notes.txt")),
  "a capture of the app server": () => fileWith(readText(example("app-server.jsonl")), "log.txt"),
  "a capture that watch kept": () => fileWith(readText(path.join(ROOT, "test/fixtures/capture-version-1.jsonl")), "x"),
  "a bundle's manifest": () => bundleFile("manifest.json"),
  "a bundle's events": () => bundleFile("trace.jsonl"),
  "a link to a bundle's payload": () => linkTo(bundleFile("payloads/000001.zst")),
};

describe.each([
  ["export --out", (file) => ["export", FORK, "--out", file]],
  ["--html", (file) => [FORK, "--html", file]],
])("%s", (_, writing) => {
  test.each(Object.keys(EVIDENCE))("never replaces %s", async (name) => {
    const file = EVIDENCE[name]();
    const before = fs.readFileSync(file);
    const { status, stderr } = await inspect(...writing(file));
    expect([status, stderr]).toEqual([1, expect.stringContaining(`will not write ${file}`)]);
    expect(fs.readFileSync(file).equals(before)).toBe(true);
  });

  test("writes nothing into the Codex home, also through a link that leads to no file yet", async () => {
    const [home, otherDisk] = [folderWith(), folderWith()];
    fs.symlinkSync(otherDisk, path.join(home, "sessions"));
    for (const file of [path.join(home, "new"), linkTo(path.join(home, "new")), path.join(otherDisk, "new")]) {
      expect((await inspect(...writing(file), { env: { CODEX_HOME: home } })).stderr).toContain(
        "inside the Codex home",
      );
    }
    expect([fs.readdirSync(home), fs.readdirSync(otherDisk)]).toEqual([["sessions"], []]);
  });

  test("replaces its own earlier result, keeping a link and the file's mode", async () => {
    const file = fileWith("old", "result");
    fs.chmodSync(file, 0o600);
    const link = linkTo(file);
    await output(...writing(link), "--content");
    await output(...writing(link));
    expect(readText(file)).toBe(await output(...writing("-")));
    expect([fs.lstatSync(link).isSymbolicLink(), fs.statSync(file).mode & 0o777]).toEqual([true, 0o600]);
  });

  test("leaves the old file and nothing else when the disk fills up", () => {
    const file = fileWith("old", "result");
    const limited = ["-c", 'ulimit -f 1; exec "$@"', "sh", process.execPath, BIN, ...writing(file)];
    expect(() => execFileSync("sh", limited, { stdio: "pipe" })).toThrow(`error: cannot write ${file}`);
    expect([readText(file), fs.readdirSync(path.dirname(file))]).toEqual(["old", ["result"]]);
  });
});

test("Ctrl-C in mid-write leaves the old file and nothing else", async () => {
  const file = fileWith("old", "result");
  const interrupt = new AbortController();
  function* endless() {
    yield "a beginning";
    interrupt.abort();
    for (;;) yield "more".repeat(10_000);
  }
  const io = { env: process.env, interruption: () => interrupt.signal };
  await expect(writeOutput(io, file, endless())).rejects.toThrow(`interrupted; ${file} was not written`);
  expect([readText(file), fs.readdirSync(path.dirname(file))]).toEqual(["old", ["result"]]);
});

test("a device is written to, and not replaced", async () => {
  const piped = ["-c", '"$@" | cat', "sh", process.execPath, BIN, "export", EXAMPLE, "--out", "/dev/stdout"];
  expect(String(execFileSync("sh", piped, { stdio: "pipe" }))).toBe(await output("export", EXAMPLE, "--out", "-"));
});
