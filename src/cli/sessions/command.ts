import { type Command, Option } from "commander";
import { GROUPINGS, ORDERS } from "../../analysis/sessions/groupings.ts";
import { type Action, examples } from "../command.ts";
import { addOptions, costOptions, flags, formatOptions } from "../options.ts";
import { cacheOption, selectorOptions } from "../selector.ts";

export function defineSessions(program: Command, action: Action): void {
  addOptions(
    program.command("sessions"),
    new Option("--by <key>", "what a row is").choices(GROUPINGS).default("session"),
    ...selectorOptions(),
    new Option("--sort <order>", "largest first (default: total; hours, days, weeks and months by key)").choices(
      ORDERS,
    ),
    flags.limit("20 in a table that is not by time, else all"),
    ...formatOptions(),
    ...costOptions(),
    flags.content(),
    cacheOption(),
  )
    .description("which sessions, hours, days, models and projects used the most")
    .argument("[folder...]", "Codex homes, or any folders of rollouts (default: $CODEX_HOME)")
    .addHelpText(
      "after",
      examples(
        "inspect sessions --since 7d              this week's costliest sessions",
        "inspect sessions --since 5h --by hour",
        "inspect sessions --by day --cost",
        "inspect sessions --by repository         a repository's worktrees together",
        "inspect sessions --grep 'flaky test'     sessions with this in a prompt",
      ),
    )
    .action(action(() => import("./run.ts")));
}
