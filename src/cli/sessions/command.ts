import { type Command, Option } from "commander";
import { type Action, examples } from "../command.ts";
import { addOptions, costOptions, flags, formatOptions } from "../options.ts";

export function defineSessions(program: Command, action: Action): void {
  addOptions(
    program.command("sessions"),
    new Option("--by <key>", "what a row is").choices(["session", "day", "model", "project"]).default("session"),
    new Option("--since <day>", "from this day: YYYY-MM-DD, today, yesterday, or 7d for seven days ago"),
    new Option("--until <day>", "up to and including this day"),
    new Option("--timezone <zone>", "where days begin, such as UTC or Europe/Paris (default: this machine's)"),
    new Option("--sort <order>", "largest first (default: total; days by key)").choices([
      "total",
      "uncached",
      "output",
      "requests",
      "cost",
      "recent",
      "key",
    ]),
    flags.limit("20 in a table, else all"),
    ...formatOptions(),
    ...costOptions(),
    flags.content(),
  )
    .description("which sessions, days, models and projects used the most")
    .argument("[folder]", "a Codex home or any folder of rollouts (default: $CODEX_HOME)")
    .addHelpText(
      "after",
      examples(
        "inspect sessions --since 7d          this week's costliest sessions",
        "inspect sessions --by day --cost",
        "inspect sessions --by project --format csv",
      ),
    )
    .action(action(() => import("./run.ts")));
}
