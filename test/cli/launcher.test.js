import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { output } from "../support/cli.js";
import { EXAMPLE, folderWith, ROOT } from "../support/files.js";

function copyOfPackage() {
  const copy = folderWith();
  for (const name of ["bin", "dist", "package.json"])
    fs.cpSync(path.join(ROOT, name), path.join(copy, name), { recursive: true });
  fs.symlinkSync(path.join(ROOT, "node_modules"), path.join(copy, "node_modules"));
  const [bytecode] = fs.readdirSync(path.join(copy, "dist")).filter((name) => name.endsWith(".bytecode"));
  return { bin: path.join(copy, "bin/inspect.js"), bytecode: path.join(copy, "dist", bytecode) };
}

test.each([
  ["as it was built", () => {}],
  ["missing, as for another version of Node", (file) => fs.rmSync(file)],
  ["cut short", (file) => fs.truncateSync(file, 1000)],
  ["empty", (file) => fs.truncateSync(file, 0)],
])("the command runs when its bytecode is %s", async (_, change) => {
  const { bin, bytecode } = copyOfPackage();
  change(bytecode);
  const printed = execFileSync(process.execPath, [bin, EXAMPLE, "--json"], { encoding: "utf8" });
  expect(printed).toBe(await output(EXAMPLE, "--json"));
});
