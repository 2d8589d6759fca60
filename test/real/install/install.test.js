// Installs the package outside the checkout, as a user would. The git URL installs what is committed.
import { execFileSync } from "node:child_process";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { example, folderWith, ROOT } from "../../support/files.js";

const run = (cwd, command, ...args) => execFileSync(command, args, { cwd, stdio: "pipe" }).toString();

function packed() {
  const folder = folderWith();
  return path.join(folder, run(ROOT, "npm", "pack", "--silent", "--pack-destination", folder).trim());
}

const PROGRAM = `import { readSession, type Usage } from "rollout-inspector";
const usage: Usage = (await readSession(${JSON.stringify(example("session"))})).usage;
console.log(usage.total);`;

test.each([
  ["npm pack", packed],
  ["a git URL", () => `git+${pathToFileURL(ROOT).href}`],
])("from %s, both commands run and the library is typed", (_, source) => {
  const project = folderWith({ "package.json": '{"type":"module"}', "program.ts": PROGRAM });
  run(project, "npm", "install", "--no-audit", "--no-fund", source());
  const bin = (name) => path.join(project, "node_modules/.bin", name);
  expect(run(project, bin("inspect"), example("session"), "--cost")).toContain("217,348");
  expect(run(project, bin("rollout-inspect"), example("session"), "--html", "-")).toContain("uPlot");
  expect(run(project, bin("inspect"), "export", example("session"), "--out", "-")).toContain("invoke_agent");
  run(
    project,
    path.join(ROOT, "node_modules/.bin/tsc"),
    "--strict",
    "--module",
    "nodenext",
    "--target",
    "es2023",
    "program.ts",
  );
  expect(run(project, process.execPath, "program.js")).toBe("217348\n");
});
