// Finds the file that a command prints, where it is plain to see: `src/cart.sh` in `nl -ba src/cart.sh | sed -n 1,80p`.
import path from "node:path";
import { isPowerShell } from "./powershell.ts";
import { powerShellWork } from "./program.ts";

/** A program that prints a file, alone or at the start of a pipeline. */
const READER = /^(cat|nl|head|tail|bat|sed -n) ([^|;&<>\n`]+)(?:\|[^;&\n]*)?$/;
const ARGUMENT = /'([^']*)'|"([^"]*)"|(\S+)/g;
const OPTION_OR_NUMBER = /^(?:-|\+?\d+$)/;
const ABSOLUTE = /^(?:[\\/~]|\w:)/;
const LONGEST_LINE = 1000;

function inFolder(file: string, folder: string | null): string {
  if (folder === null || ABSOLUTE.test(file)) return file;
  return (folder.includes("\\") ? path.win32 : path.posix).join(folder, file);
}

function bashOperands(commandLine: string): string[] {
  const [, program, rest = ""] = READER.exec(commandLine) ?? [];
  const operands = [...rest.matchAll(ARGUMENT)]
    .map(([, single, double, bare]) => single ?? double ?? bare ?? "")
    .filter((one) => !OPTION_OR_NUMBER.test(one));
  return program === "sed -n" ? operands.slice(1) : operands;
}

function powerShellOperands(commandLine: string): string[] {
  const [[program, ...rest] = [], ...others] = powerShellWork(commandLine);
  if (program !== "Get-Content" || others.length > 0) return [];
  return rest.filter((one, index) => !OPTION_OR_NUMBER.test(one) && rest[index - 1]?.toLowerCase() !== "-encoding");
}

/** Gives null unless the command reads exactly one file, whose name is no pattern and can be seen in the line. */
export function fileReadBy(commandLine: string, workdir: string | null): string | null {
  if (commandLine.length > LONGEST_LINE) return null;
  const isCmdlet = commandLine.includes("Get-Content") && isPowerShell(commandLine);
  const [file, ...others] = isCmdlet ? powerShellOperands(commandLine) : bashOperands(commandLine);
  return file && others.length === 0 && !/[$*?,]/.test(file) ? inFolder(file, workdir) : null;
}
