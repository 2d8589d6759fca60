import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { BIN, output } from "./support/cli.js";
import { example, folderWith, readText } from "./support/files.js";

test("the CI step fails above its budget, and writes the job's summary", () => {
  const folder = folderWith();
  fs.symlinkSync(BIN, path.join(folder, "inspect"));
  const summary = path.join(folder, "summary.md");
  const env = { ...process.env, PATH: `${folder}:${process.env.PATH}`, GITHUB_STEP_SUMMARY: summary };
  const step = (budget) => spawnSync(example("ci/budget.sh"), [example("session"), budget], { env, encoding: "utf8" });
  // The mock server billed the example 217,348 tokens.
  expect(step("217348")).toMatchObject({ status: 0, stdout: "Codex used 217348 tokens.\n" });
  expect(step("217347")).toMatchObject({ status: 1, stderr: "That is above the budget of 217347.\n" });
  expect(readText(summary)).toContain("217,348");
});

test("the skill names only commands and flags that exist", async () => {
  const commands = readText(example("skill/inspect-usage/SKILL.md")).match(/(?<=`inspect )[^`]+/g);
  for (const command of commands) {
    const name = /^[a-z]+/.exec(command) ?? [];
    const help = await output(...name, "--help");
    for (const word of [`inspect ${name}`, ...(command.match(/--[a-z]+/g) ?? [])]) expect(help).toContain(word);
  }
  expect(commands.length).toBeGreaterThan(8);
});
