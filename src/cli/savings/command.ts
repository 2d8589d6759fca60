import { type Command, Option } from "commander";
import { type Action, addOptions, examples, flags, formatOptions } from "../options.ts";
import { cacheOption, selectorOptions } from "../selector.ts";

export function defineSavings(program: Command, action: Action): void {
  addOptions(
    program.command("savings"),
    new Option(
      "--try <key=value>",
      "replay the work under a change (repeatable): tool_output_token_limit, model_auto_compact_token_limit, project_doc_max_bytes, skills.include_instructions or new-thread-after",
    ).argParser((value, earlier: string[] = []) => [...earlier, value]),
    ...selectorOptions(),
    flags.limit("4 in a table, else all"),
    ...formatOptions(),
    flags.prices(),
    cacheOption(),
  )
    .description("what to change, and what it would have saved")
    .argument(
      "[session...]",
      "one session (a rollout file, or a thread id or a unique part of one), or any number of folders and Codex homes (default: the last seven days of $CODEX_HOME)",
    )
    .addHelpText(
      "after",
      examples(
        "inspect savings                            what would have saved most this week",
        "inspect savings --try new-thread-after=1h  a new thread after an hour's pause",
        "inspect savings 62ce57ae --try tool_output_token_limit=4000",
      ),
    )
    .action(action(() => import("./run.ts")));
}
