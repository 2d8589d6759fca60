import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

/** Installs a Codex release, or `latest`, below `.cache/`. Gives the native program, and not the launcher around it. */
export function installCodex(version) {
  const prefix = path.join(import.meta.dirname, "../../.cache", `codex-${version}`);
  execFileSync("npm", ["install", "--prefix", prefix, "--no-audit", "--no-fund", `@openai/codex@${version}`], {
    stdio: ["ignore", "ignore", "inherit"],
  });
  // Early releases hold the programs of every platform, each with its target in its name.
  const target = `${process.arch === "arm64" ? "aarch64" : "x86_64"}-unknown-linux`;
  return fs
    .readdirSync(prefix, { recursive: true })
    .filter((file) => file.includes(target) && ["codex", `codex-${target}-musl`].includes(path.basename(file)))
    .map((file) => path.join(prefix, file))
    .find((file) => fs.statSync(file).isFile());
}

// As a command, it prints the program's path.
if (process.argv[1] === import.meta.filename) console.log(installCodex(process.argv[2]));
