// Private network, mount and process namespaces: loopback only, and an empty /home.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

export const HOME = "/home/dev";
export const CODEX_HOME = `${HOME}/.codex`;
export const PROJECT = `${HOME}/project`;
export const TRACES = `${HOME}/traces`;

const STAGING = "/dev/shm";

const run = (command, ...args) => execFileSync(command, args, { stdio: "inherit" });

export const insideSandbox = () => process.env.RECORDER_SANDBOX === "1" && process.pid === 1;

export function relaunchInSandbox() {
  const flags = ["--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"];
  if (process.getuid() !== 0) flags.push("--map-root-user");
  const env = { ...process.env, RECORDER_SANDBOX: "1" };
  return spawnSync("unshare", [...flags, ...process.argv], { env, stdio: "inherit" }).status ?? 1;
}

/** Replaces /home and returns the paths that the binaries and the output folder have from then on. */
export function enterSandbox({ codex, older, out }) {
  run("ip", "link", "set", "lo", "up");
  if (Object.keys(os.networkInterfaces()).some((name) => name !== "lo")) throw new Error("network is not isolated");

  run("mount", "-t", "tmpfs", "tmpfs", STAGING);
  const bind = (source, name) => {
    fs.mkdirSync(`${STAGING}/${name}`, { recursive: true });
    run("mount", "--bind", source, `${STAGING}/${name}`);
    return `/home/${name}`;
  };
  // Codex looks for its companion programs one folder above its own, so that folder comes along.
  const bindBinary = (binary, name) => {
    const real = fs.realpathSync(binary);
    const root = path.resolve(real, "../..");
    return path.join(bind(root, `dev/.local/${name}`), path.relative(root, real));
  };
  if (out) fs.mkdirSync(out, { recursive: true });
  const paths = {
    codex: bindBinary(codex, "codex"),
    older: older && bindBinary(older, "codex-older"),
    out: out && bind(out, "out"),
  };
  run("mount", "--rbind", STAGING, "/home");
  for (const folder of [CODEX_HOME, PROJECT]) fs.mkdirSync(folder, { recursive: true });
  return paths;
}
