// In code mode the model writes JavaScript for the tool `exec`, and the script calls other tools: `tools.NAME(…)`.
import { fileReadBy } from "./file-read.ts";
import { programOf } from "./program.ts";

export const SCRIPT_TOOL = "exec";

/** What a script calls has an id that begins like this. */
export const isScriptsCall = (callId: string): boolean => callId.startsWith(`${SCRIPT_TOOL}-`);

const TOOL_CALL = /\btools\.(\w{1,80})\s*\(/g;
const COMMAND = /\b(?:cmd|command)["']?\s*:\s*(?:String\.raw)?(["'`])((?:(?!\1)[^\\]|\\.){1,40000})/s;
const SHELL_TOOL = /^(?:exec_command|shell(?:_command)?)$/;
const WORKDIR = /\bworkdir["']?\s*:\s*["']([^"'\\]+)["']/;
const POLLED = /\bsession_id["']?\s*:\s*(\d+)/;
const ESCAPES: Record<string, string> = { n: "\n", t: "\t" };

const MOST_CALLS = 20;

/** The text of a string in the script. A placeholder of a template stays as it is, and reads as a shell variable. */
const unescaped = (literal: string): string => literal.replace(/\\(.)/gs, (_, one: string) => ESCAPES[one] ?? one);

export interface Script {
  /** For each tool that it calls, once: the program of the command that it is given, or else the tool's name. */
  commands: string[];
  /** Its first command line. */
  commandLine: string | null;
  /** The file that it reads, if it does nothing else. */
  file: string | null;
  polledSession: string | null;
}

/** The script is not run or parsed, so a command that it puts together from variables is known only by its tool. */
export function readScript(source: string): Script {
  const calls = [...source.matchAll(TOOL_CALL)].slice(0, MOST_CALLS);
  const script: Script = { commands: [], commandLine: null, file: null, polledSession: null };
  for (const [position, { 1: tool = "", index }] of calls.entries()) {
    const rest = source.slice(index, calls[position + 1]?.index);
    // Commands that run side by side are often listed first, and handed to the tool in a loop.
    const literal = SHELL_TOOL.test(tool) ? COMMAND.exec(calls.length === 1 ? source : rest)?.[2] : undefined;
    const line = literal === undefined ? null : unescaped(literal);
    const command = (line && programOf(line)) || tool;
    if (!script.commands.includes(command)) script.commands.push(command);
    script.commandLine ??= line;
    if (line && calls.length === 1 && COMMAND.test(rest))
      script.file = fileReadBy(line, WORKDIR.exec(rest)?.[1] ?? null);
    if (tool === "write_stdin") script.polledSession ??= POLLED.exec(rest)?.[1] ?? null;
  }
  return script;
}
