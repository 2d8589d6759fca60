import { daemonSocket } from "../home.ts";

export type DaemonAddress = { socketPath: string } | { url: string };

/** Takes what `codex app-server --listen` takes. Null if the text is no such address. */
export function parseAddress(text: string, home: string): DaemonAddress | null {
  if (text.startsWith("unix://")) return { socketPath: text.slice("unix://".length) || daemonSocket(home) };
  return /^wss?:\/\//.test(text) && URL.canParse(text) ? { url: text } : null;
}

/** On Windows, Codex listens on an AF_UNIX socket too, but Node can only connect to named pipes there. */
export const isReachable = (address: DaemonAddress, platform: string): boolean =>
  "url" in address || platform !== "win32";
