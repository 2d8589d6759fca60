import { type Command, Option } from "commander";
import { type Action, addOptions, costOptions, examples, flags, formatOptions, sessionOptions } from "../options.ts";
import { cacheOption, SESSIONS, selectorOptions } from "../selector.ts";

export function defineContext(program: Command, action: Action): void {
  addOptions(
    program.command("context"),
    flags.turn(),
    flags.limit("4, or 8 with --verbose"),
    new Option("--verbose", "add files, turns, compactions, polling and cache misses"),
    ...selectorOptions(),
    ...formatOptions(),
    ...costOptions(),
    flags.content(),
    ...sessionOptions(),
    cacheOption(),
  )
    .description("what filled the context, and what carrying it cost")
    .argument("[session...]", SESSIONS)
    .addHelpText(
      "after",
      examples(
        "inspect context                      categories, skills, tools, costliest items",
        "inspect context --turn 5 --cost      what one turn's requests carried",
        "inspect context --since 7d           this week's costliest commands and files",
      ),
    )
    .action(action(() => import("./run.ts")));
}
