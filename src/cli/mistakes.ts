import fs from "node:fs";
import { Command } from "commander";
import { UsageError } from "./io.ts";

/** Commander takes whatever follows a flag as its value, so `--html --content` would write a file named `--content`. */
export function refuseFlagAsValue(command: Command, args: readonly string[]): void {
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  for (const [index, next] of args.slice(1, end).entries()) {
    const option = command.options.find(({ long, required }) => required && long === args[index]);
    if (option && /^(?:--[a-z]|-[hV]$)/.test(next)) {
      throw new UsageError(
        `${option.long} needs a value, and ${next} is a flag. If that really is the value, write ${option.long}=${next}`,
      );
    }
  }
}

/** The command that a word is a misspelling of. Commander offers one only in a program that takes no argument itself. */
export function similarCommand(program: Command, word: string): string | null {
  const messages: string[] = [];
  const speller = new Command().exitOverride().configureOutput({ outputError: (text) => messages.push(text) });
  for (const command of program.commands) speller.command(command.name());
  try {
    if (/^[a-z]+$/i.test(word) && word !== "help" && !fs.existsSync(word))
      speller.parse([word.toLowerCase()], { from: "user" });
  } catch {
    return /Did you mean (?:one of )?(\w+)/.exec(messages.join())?.[1] ?? null;
  }
  return null;
}
