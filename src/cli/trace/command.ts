import type { Command } from "commander";
import { type Action, examples, SESSION } from "../command.ts";
import { addOptions, flags, sessionOptions } from "../options.ts";

export function defineTrace(program: Command, action: Action): void {
  addOptions(program.command("trace"), flags.turn(), flags.json(), flags.content(), ...sessionOptions())
    .description("what happened when: the spans as a waterfall")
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
