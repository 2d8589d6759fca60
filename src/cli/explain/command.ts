import type { Command } from "commander";
import { type Action, examples } from "../command.ts";
import { addOptions, formatOptions, sessionOptions } from "../options.ts";
import { SESSIONS, selectorOptions } from "../selector.ts";

export function defineExplain(program: Command, action: Action): void {
  addOptions(program.command("explain"), ...selectorOptions(), ...formatOptions(), ...sessionOptions())
    .description("why Codex, ccusage or a dashboard shows another number, for a session or a day")
    .argument("[session...]", SESSIONS)
    .option("--expect <n>", "find the way of counting that gives this number: 4,522,155, 4.5M, 131K")
    .option("--check", "exit with 3 if anything is unexplained or a file is damaged")
    .option("--verbose", "list every line and every finding")
    .addHelpText(
      "after",
      examples(
        "inspect explain --expect 4.5M        where does this session's number come from?",
        "inspect explain --since yesterday --until yesterday --expect 41M",
        "inspect explain --format markdown    a report that is safe to post in public",
        "inspect explain ~/.codex --check     for scripts",
      ),
    )
    .action(action(() => import("./run.ts")));
}
