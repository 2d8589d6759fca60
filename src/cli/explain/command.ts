import { type Command, Option } from "commander";
import { type Action, addOptions, examples, flags, formatOptions, sessionOptions } from "../options.ts";
import { cacheOption, SESSIONS, selectorOptions } from "../selector.ts";

export function defineExplain(program: Command, action: Action): void {
  addOptions(program.command("explain"), ...selectorOptions(), ...formatOptions(), ...sessionOptions(), cacheOption())
    .description("why Codex, ccusage or a bill shows another number, for a session or a day")
    .argument("[session...]", SESSIONS)
    .option("--expect <n>", "find the way of counting that gives this number: 4,522,155, 4.5M, 131K, 22.27usd")
    .addOption(
      new Option(
        "--bill <file>",
        "account for a bill from LiteLLM, OpenAI, OpenRouter or Codex's log events (repeatable); without a session or period, for the time that it covers",
      )
        .argParser((file, earlier: string[] = []) => [...earlier, file])
        .conflicts("expect"),
    )
    .addOption(flags.prices())
    .option("--check", "exit with 3 if anything is unexplained, a file is damaged or a bill is incomplete")
    .option("--verbose", "add every way of counting, the context left, every line and finding, and a bill's rows")
    .addOption(flags.limit("10, or 50 with --verbose; all in JSON"))
    .addHelpText(
      "after",
      examples(
        "inspect explain --expect 4.5M        where does this session's number come from?",
        "inspect explain --since yesterday --until yesterday --expect 41M",
        "inspect explain --bill spend.json    why does the gateway charge more?",
        "inspect explain --format markdown    a report that is safe to post in public",
        "inspect explain ~/.codex --check     for scripts",
      ),
    )
    .action(action(() => import("./run.ts")));
}
