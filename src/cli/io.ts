import { once } from "node:events";
import type { Writable } from "node:stream";
import { Calendar } from "../analysis/sessions/calendar.ts";
import type { Environment } from "../session/find.ts";
import { type Screen, wrap } from "../views/kit/text.ts";

export type Output = Writable & { isTTY?: boolean; columns?: number };

/** All that a command knows of its process, so that a test can run one without starting another. */
export interface Io {
  stdin: () => AsyncIterable<Buffer>;
  stdout: Output;
  stderr: Output;
  env: Environment;
  /** Called by a command that runs until it is stopped. The signal is aborted by Ctrl-C. */
  interruption: () => AbortSignal;
}

export const Exit = { done: 0, failed: 1, usage: 2, checkFailed: 3 } as const;
export type Exit = (typeof Exit)[keyof typeof Exit];

/** The command line is wrong, which no other input could mend. */
export class UsageError extends Error {}

const DEFAULT_WIDTH = 80;

export function screenOf({ env }: Io, output: Output, calendar = new Calendar()): Screen {
  const width = (output.isTTY && output.columns) || Number(env.COLUMNS) || DEFAULT_WIDTH;
  return {
    width: Math.max(40, width),
    colour: Boolean(output.isTTY) && !env.NO_COLOR && env.TERM !== "dumb",
    calendar,
  };
}

const WRITE_CHARACTERS = 64 * 1024;

export async function write(output: Writable, data: string | Uint8Array): Promise<void> {
  if (!output.write(data)) await once(output, "drain");
}

export async function print(output: Writable, lines: Iterable<string>): Promise<void> {
  let text = "";
  for (const line of lines) {
    text += `${line}\n`;
    if (text.length < WRITE_CHARACTERS) continue;
    await write(output, text);
    text = "";
  }
  if (text !== "") await write(output, text);
}

/** A remark beside the result. */
export function say(io: Io, text: string): void {
  io.stderr.write(`${wrap(screenOf(io, io.stderr), text).join("\n")}\n`);
}
