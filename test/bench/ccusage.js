import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { ROOT } from "../support/files.js";

/** Its native program and not the launcher, in a network namespace with nothing in it. */
export function installCcusage({ env }) {
  const prefix = path.join(ROOT, ".cache/ccusage");
  execFileSync("npm", ["install", "--prefix", prefix, "--no-audit", "--no-fund", "ccusage@20.0.24"], {
    stdio: "ignore",
  });
  const binary = path.join(prefix, `node_modules/@ccusage/ccusage-linux-${process.arch}/bin/ccusage`);
  fs.chmodSync(binary, 0o755);
  const isolated = ["unshare", "--net", ...(process.getuid() === 0 ? [] : ["--map-root-user"])];
  return (home) => ({
    command: [...isolated, binary, "codex", "session", "--json", "--offline"],
    env: { ...env, CODEX_HOME: home },
    keep: true,
  });
}
