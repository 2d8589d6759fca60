import { execFileSync } from "node:child_process";

/** Runs a script in network and process namespaces of its own, so nothing that it starts can reach out or outlive it. */
export function runIsolated(script, argument, timeout) {
  const namespaces = ["--net", "--pid", "--fork", "--kill-child", "--mount-proc"];
  if (process.getuid() !== 0) namespaces.push("--map-root-user");
  execFileSync("unshare", [...namespaces, process.execPath, script, argument], { timeout, killSignal: "SIGKILL" });
}
