import { expect, test } from "vitest";
import { inspect } from "../support/cli.js";
import { EXAMPLE } from "../support/files.js";

test.each([
  [[EXAMPLE, "--html", "--content"], "--html"],
  [["export", EXAMPLE, "--out", "--content"], "--out"],
  [["explain", EXAMPLE, "--with", "-h"], "--with"],
])("a flag in place of a value is wrong usage: %j", async (args, flag) => {
  expect(await inspect(...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(`${flag} needs a value`) });
});

test.each([
  [["sesions"], "sessions"],
  [["session", "--by", "day"], "sessions"],
  [["Explian", EXAMPLE], "explain"],
])("a mistyped command gets a suggestion: %j", async (args, meant) => {
  expect((await inspect(...args)).stderr).toContain(`${args[0]} is not a command. Did you mean \`inspect ${meant}\`?`);
});

test.each([[["62ce57ae"]], [["sessions", "--bogus"]]])("other mistakes get none: %j", async (args) => {
  const { status, stderr } = await inspect(...args);
  expect(status).not.toBe(0);
  expect(stderr).not.toContain("is not a command");
});
