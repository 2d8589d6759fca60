import { type Command, InvalidArgumentError, Option } from "commander";
import { GROUPINGS, type Grouping, isWithinThread, ORDERS } from "../../analysis/sessions/groupings.ts";
import { type Action, addOptions, costOptions, examples, flags, formatOptions } from "../options.ts";
import { cacheOption, selectorOptions } from "../selector.ts";

function groupingNamed(name: string): Grouping {
  const grouping = GROUPINGS.find((one) => one === name.trim());
  if (!grouping) throw new InvalidArgumentError(`Allowed choices are ${GROUPINGS.join(", ")}.`);
  return grouping;
}

function groupingsIn(text: string): Grouping[] {
  // PowerShell passes an unquoted `day,model` on to a script as `day model`.
  const groupings = [
    ...new Set(
      text
        .trim()
        .split(/\s*,\s*|\s+/)
        .map(groupingNamed),
    ),
  ];
  const undivided = groupings.find(isWithinThread);
  if (undivided && groupings.length > 1)
    throw new InvalidArgumentError(`"${undivided}" cannot be joined with another key.`);
  return groupings;
}

export function defineSessions(program: Command, action: Action): void {
  addOptions(
    program.command("sessions"),
    new Option("--by <key>", `what a row is: ${GROUPINGS.join(", ")}; or several, as in day,model`)
      .argParser(groupingsIn)
      .default(["session"], "session"),
    ...selectorOptions(),
    new Option("--sort <order>", "largest first (default: total; times and requests by key, the oldest first)").choices(
      ORDERS,
    ),
    flags.limit("20 in a table, or the latest 31 by time; all in JSON and CSV"),
    ...formatOptions(),
    ...costOptions(),
    flags.content(),
    cacheOption(),
  )
    .description("which sessions, turns, days, models and projects used the most")
    .argument("[session...]", "Codex homes, folders, rollout files or thread ids (default: $CODEX_HOME)")
    .addHelpText(
      "after",
      examples(
        "inspect sessions --since 7d              this week's costliest sessions",
        "inspect sessions --since 7d --by turn    its costliest turns, with trace ids",
        "inspect sessions --by day,model --cost",
        "inspect sessions --by trigger            what goals and automations used",
        "inspect sessions a.jsonl b.jsonl         two runs side by side",
        "inspect sessions --by request --format csv",
      ),
    )
    .action(action(() => import("./run.ts")));
}
