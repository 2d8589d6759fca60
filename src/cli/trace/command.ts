import { type Command, Option } from "commander";
import { type Action, addOptions, examples, flags, SESSION, sessionOptions } from "../options.ts";

export function defineTrace(program: Command, action: Action): void {
  addOptions(
    program.command("trace"),
    flags.turn(),
    flags.limit("8 turns, and what fits two screens"),
    new Option("--verbose", "draw every step of every turn"),
    flags.json(),
    flags.content(),
    ...sessionOptions(),
  )
    .description("where the time went, as a waterfall")
    .argument("[session]", SESSION)
    .addHelpText(
      "after",
      examples(
        "inspect trace --turn 4               one turn",
        "inspect trace --with ./traces        with a trace bundle's recorded times",
      ),
    )
    .action(action(() => import("./run.ts")));
}
