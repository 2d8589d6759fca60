import { type Command, InvalidArgumentError, Option } from "commander";
import { type Action, addOptions, examples, flags, formatOptions } from "../options.ts";
import { cacheOption, selectorOptions } from "../selector.ts";

const MINUTES: Record<string, number> = { m: 1, h: 60, d: 1440, w: 10_080 };
const NAMED_LENGTHS = new Map([
  ["daily", "1d"],
  ["weekly", "1w"],
  ["monthly", "30d"],
]);

/** Takes `5h`, and the names that the table shows, such as `5-hour` and `weekly`. */
function lengthInMinutes(text: string): number {
  const [, amount, unit = ""] =
    /^(\d+)-?(m(?:inute)?|h(?:our)?|d(?:ay)?|w(?:eek)?)$/.exec(NAMED_LENGTHS.get(text) ?? text) ?? [];
  const minutes = Number(amount) * (MINUTES[unit.charAt(0)] ?? 0);
  if (minutes > 0) return minutes;
  throw new InvalidArgumentError("Give a length such as 5h or weekly.");
}

export function defineLimits(program: Command, action: Action): void {
  addOptions(
    program.command("limits"),
    ...selectorOptions(),
    new Option("--window <length>", "only the windows of one length, such as 5h or weekly").argParser(lengthInMinutes),
    flags.limit("the 5 newest windows in a table, else all"),
    ...formatOptions(),
    cacheOption(),
  )
    .description("where a five-hour or weekly limit went")
    .argument("[folder...]", "Codex homes or any folders of rollouts (default: $CODEX_HOME)")
    .option("--verbose", "show every listed window in full, with all its sessions and turns")
    .addHelpText(
      "after",
      examples(
        "inspect limits                         the window that just ran out, or the fullest",
        "inspect limits --window weekly         where this week's limit went",
        "inspect limits --since 5h              what ran while the limits rose",
        "inspect limits ~/.codex laptop/.codex  two machines on one account",
      ),
    )
    .action(action(() => import("./run.ts")));
}
