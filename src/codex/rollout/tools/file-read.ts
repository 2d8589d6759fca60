// Finds the file that a command prints, where it is plain to see: `src/cart.sh` in `nl -ba src/cart.sh | sed -n 1,80p`.
import path from "node:path";

/** A program that prints a file, alone or at the start of a pipeline. */
const READER = /^(cat|nl|head|tail|bat|Get-Content|sed -n) ([^|;&<>\n`]+)(?:\|[^;&\n]*)?$/;
const ARGUMENT = /'([^']*)'|"([^"]*)"|(\S+)/g;
const OPTION_OR_NUMBER = /^(?:-|\+?\d+$)/;
const ABSOLUTE = /^(?:[\\/~]|\w:)/;
const LONGEST_LINE = 1000;

function inFolder(file: string, folder: string | null): string {
  if (folder === null || ABSOLUTE.test(file)) return file;
  return (folder.includes("\\") ? path.win32 : path.posix).join(folder, file);
}

/** Gives null unless the command reads exactly one file, named without a variable or a pattern. */
export function fileReadBy(commandLine: string, workdir: string | null): string | null {
  const [, program, rest] = (commandLine.length <= LONGEST_LINE && READER.exec(commandLine)) || [];
  if (!rest) return null;
  const operands = [...rest.matchAll(ARGUMENT)]
    .map(([, single, double, bare]) => single ?? double ?? bare ?? "")
    .filter((one) => !OPTION_OR_NUMBER.test(one));
  const [file, ...others] = program === "sed -n" ? operands.slice(1) : operands;
  return file && others.length === 0 && !/[$*?]/.test(file) ? inFolder(file, workdir) : null;
}
