import type { Command } from "commander";
import { type Action, examples } from "../command.ts";
import { addOptions, flags, formatOptions } from "../options.ts";
import { cacheOption, selectorOptions } from "../selector.ts";

export function defineLimits(program: Command, action: Action): void {
  addOptions(
    program.command("limits"),
    ...selectorOptions(),
    flags.limit("the 10 newest windows in a table, else all"),
    ...formatOptions(),
    cacheOption(),
  )
    .description("where a five-hour or weekly limit went")
    .argument("[folder...]", "Codex homes or any folders of rollouts (default: $CODEX_HOME)")
    .option("--verbose", "show every listed window in full, with all its sessions and turns")
    .addHelpText(
      "after",
      examples(
        "inspect limits                         the latest window of each limit",
        "inspect limits --since 5h              what ran while the limits rose",
        "inspect limits ~/.codex laptop/.codex  two machines on one account",
      ),
    )
    .action(action(() => import("./run.ts")));
}
