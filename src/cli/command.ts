import type { Command } from "commander";
import type { Exit, Io } from "./io.ts";

export type Handler<Flags> = (io: Io, args: string[], flags: Flags) => Promise<Exit>;

/** Makes a command's action. Its code is loaded only when it runs, and with it OpenTelemetry, prices and charts. */
export type Action = <Flags>(load: () => Promise<{ run: Handler<Flags> }>) => (this: Command) => Promise<void>;

export const SESSION =
  "a rollout file, a thread id or a unique part of one, a folder, or - for standard input (default: the session written to last in $CODEX_HOME)";

export const examples = (...lines: string[]): string => `\nExamples:\n${lines.map((line) => `  ${line}`).join("\n")}`;
