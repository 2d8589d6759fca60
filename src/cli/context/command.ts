import type { Command } from "commander";
import { type Action, examples, SESSION } from "../command.ts";
import { addOptions, costOptions, flags, formatOptions, sessionOptions } from "../options.ts";

export function defineContext(program: Command, action: Action): void {
  addOptions(
    program.command("context"),
    flags.turn(),
    flags.limit("8"),
    ...formatOptions(),
    ...costOptions(),
    flags.content(),
    ...sessionOptions(),
  )
    .description("what filled the context, and what carrying it cost")
    .argument("[session]", SESSION)
    .addHelpText(
      "after",
      examples(
        "inspect context                      categories, costliest items, cache misses",
        "inspect context --turn 5 --cost      what one turn's requests carried",
      ),
    )
    .action(action(() => import("./run.ts")));
}
