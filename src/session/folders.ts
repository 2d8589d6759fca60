import os from "node:os";
import path from "node:path";
import envPaths from "env-paths";

export type Environment = Readonly<Record<string, string | undefined>>;

export const codexHome = (env: Environment): string => env.CODEX_HOME || path.join(os.homedir(), ".codex");

const ownFolders = () => envPaths("rollout-inspector", { suffix: "" });

export const cacheFolder = (env: Environment): string => env.INSPECT_CACHE_DIR || ownFolders().cache;

/** `log` is XDG's state folder on Linux. Elsewhere it is a folder for logs, which the system may clear. */
export function stateFolder(env: Environment): string {
  const paths = ownFolders();
  return env.INSPECT_STATE_DIR || (os.platform() === "linux" ? paths.log : paths.data);
}
