// Finds the program that does the work of a command line: `npx` in `tmp=$(mktemp -d) && cd "$tmp" && npx widget`.
import { createRequire } from "node:module";
import type { Command, SyntaxNode, Word, WordPart } from "unbash";
import { isPowerShell, powerShellCommands } from "./powershell.ts";

const words = (text: string): Set<string> => new Set(text.split(" "));

/** These prepare or narrate the work. One of them is the label only if the line runs nothing else. */
const MINOR = words(
  "cd pushd popd pwd set unset export local declare source . trap ulimit umask echo printf true false : test [ read " +
    "sleep mkdir mktemp date exit return break continue wait",
);

/** The same in PowerShell, with the cmdlets that only shape what another gives. */
const MINOR_CMDLET =
  /^(?:(?:Write|Format|Out|ConvertTo|ConvertFrom)-\w+|(?:Select|Where|ForEach|Sort|Group|Measure|New)-Object|(?:Set|Push|Pop|Get)-Location|(?:Join|Split|Resolve|Test)-Path|Add-Type|Set-StrictMode|Start-Sleep|Get-Date|chcp|select|where|sort)$/i;

const isMinor = (program: string): boolean => MINOR.has(program) || MINOR_CMDLET.test(program);

/** The commands of a PowerShell line that do its work. */
export const powerShellWork = (line: string): string[][] =>
  powerShellCommands(line.slice(0, MOST_POWERSHELL_CHARACTERS)).filter(([name = ""]) => !isMinor(name));

/** A line without such a command works with .NET objects or with values, so the shell itself is the program. */
function powerShellProgram(line: string): string {
  const programs = powerShellWork(line).map((command) => programOfArguments(command, MOST_NESTED_SHELLS));
  const first = /^[A-Z]\w+-\w+(?=[^;\n]*$)/.exec(line)?.[0];
  return programs.find((program) => program !== null) ?? first ?? "PowerShell";
}

/** These run the rest of their arguments as a command. Each has its options that take a value. */
const WRAPPERS = new Map(
  Object.entries({
    env: "-u -C -S",
    sudo: "-u -g -C -D",
    timeout: "-s -k",
    gtimeout: "-s -k",
    nice: "-n",
    xargs: "-n -I -P -L -d -s",
    time: "-f -o",
    stdbuf: "",
    nohup: "",
    command: "",
    exec: "",
  }).map(([name, options]) => [name, words(options)]),
);

const SHELL = /^(?:(?:ba|z|da|k|fi)?sh|pwsh|powershell|cmd)(?:\.exe)?$/i;
const SCRIPT_FOLLOWS = /^(?:-[a-z]*c|-Command|\/c)$/i;

/** A line that is cut short or has a stray quote can leave these in a program's place. */
const KEYWORDS = words("if then elif else fi for while until do done case esac in function");

/** A path's last part, if that can be a program's name. A variable or a piece of prose cannot. */
const PROGRAM = /(?:^|[\\/])(?=[^\\/]*\p{L})([\p{L}\d_.][\p{L}\d_.+@-]{0,39})$/u;

/** Where a line's quotes do not match, a commit's id from inside them can end up in the program's place. */
const COMMIT = /^\d[\da-f]{6,}$/;

const FIRST_WORD = /^([a-z][\w.+-]{0,39})(?: (?![({])|$)/;

/** A script can be a whole file long, and the program that it begins with stands near its start. */
const MOST_CHARACTERS = 4000;
/** PowerShell lines often begin with a long script for another program, as a value. */
const MOST_POWERSHELL_CHARACTERS = 40_000;
const MOST_NESTED_SHELLS = 3;

let parser: typeof import("unbash") | undefined;

/** The simple commands in a script, in the order in which they are written. A loop's body comes before its condition. */
function* commandsIn(node: SyntaxNode | undefined): Generator<Command> {
  if (!node) return;
  if (node.type === "Command") yield node;
  else if ("commands" in node) for (const inner of node.commands) yield* commandsIn(inner);
  else if ("command" in node) yield* commandsIn(node.command);
  else if (node.type === "Case") for (const item of node.items) yield* commandsIn(item);
  else if (node.type === "If" || node.type === "Elif") {
    const others = node.type === "If" ? [...node.elif, node.else] : [];
    for (const inner of [node.then, ...others, node.clause]) yield* commandsIn(inner);
  } else if ("body" in node && typeof node.body === "object" && node.type !== "Function") {
    yield* commandsIn(node.body);
    if (node.type === "While") yield* commandsIn(node.clause);
  }
}

/** The commands whose output an assignment takes: `git` in `head=$(git rev-parse HEAD)`. */
function* substitutedIn({ prefix }: Command): Generator<Command> {
  for (const assignment of prefix) {
    if (assignment.type !== "Assignment" || assignment.value.type !== "Word") continue;
    const parts = (assignment.value.parts ?? []).flatMap<WordPart>((part) =>
      part.type === "DoubleQuoted" ? part.parts : [part],
    );
    for (const part of parts) if (part.type === "CommandExpansion") yield* commandsIn(part.script);
  }
}

/** Bash would drop the backslashes of a Windows path. */
const textOf = ({ text, value }: Word): string =>
  /^["']?(?:\.{1,2}|\w:)\\/.test(text) ? text.replace(/["']/g, "") : value;

const argumentsOf = ({ name, args }: Command): string[] =>
  name ? [textOf(name), ...args.map((one) => (one.type === "Word" ? textOf(one) : one.text))] : [];

/** What a wrapper runs, past its options, its assignments and a duration. */
function wrapped(rest: readonly string[], takeValue: Set<string>): readonly string[] {
  let at = 0;
  while (/^(?:-|\w+=|[\d.]+[smhd]?$)/.test(rest[at] ?? "")) at += takeValue.has(rest[at] ?? "") ? 2 : 1;
  return rest.slice(at);
}

/** The program of a command that is already split into its arguments. */
export function programOfArguments([first = "", ...rest]: readonly string[], depth = 0): string | null {
  const name = PROGRAM.exec(first.slice(-200))?.[1];
  if (!name || KEYWORDS.has(name) || COMMIT.test(name)) return null;
  if (depth >= MOST_NESTED_SHELLS) return name;
  const takeValue = WRAPPERS.get(name);
  // `command -v git` only looks the program up.
  if (takeValue && !(name === "command" && /^-v$/i.test(rest[0] ?? "")))
    return programOfArguments(wrapped(rest, takeValue), depth + 1) ?? name;
  const flag = SHELL.test(name) ? rest.findIndex((one) => SCRIPT_FOLLOWS.test(one)) : -1;
  return flag === -1 ? name : programOf(rest[flag + 1] ?? "", depth + 1);
}

/** The first program of a command line that is more than preparation, or null if the line names none. */
export function programOf(line: string, depth = 0): string | null {
  // Most lines begin with their program, and need no parser: loading it takes a third of a small report's time.
  const first = FIRST_WORD.exec(line)?.[1];
  if (first && !(MINOR.has(first) || WRAPPERS.has(first) || KEYWORDS.has(first) || SHELL.test(first))) return first;
  if (isPowerShell(line.slice(0, MOST_CHARACTERS))) return powerShellProgram(line);

  parser ??= createRequire(import.meta.url)("unbash") as typeof import("unbash");
  const commands = [...commandsIn(parser.parse(line.slice(0, MOST_CHARACTERS)))];
  let minor: string | null = null;
  for (const command of [...commands, ...commands.flatMap((one) => [...substitutedIn(one)])]) {
    const program = programOfArguments(argumentsOf(command), depth);
    if (program && !MINOR.has(program)) return program;
    if (minor === null || minor === "cd") minor = program ?? minor;
  }
  return minor;
}
