import type { Command } from "commander";
import { type Action, examples } from "../options.ts";

export function defineRedact(program: Command, action: Action): void {
  program
    .command("redact")
    .description("a copy with filler in place of every text, to attach to a bug report")
    .argument(
      "[session]",
      "a rollout file, a thread id or a unique part of one, or a folder (default: the session written to last in $CODEX_HOME)",
    )
    .requiredOption("--out <folder>", "a new or empty folder for the copy")
    .addHelpText(
      "after",
      examples(
        "inspect redact --out report           the session written to last",
        "inspect redact 62ce57ae --out report  a session, with its subagents",
      ),
    )
    .action(action(() => import("./run.ts")));
}
