import { type Command, Option } from "commander";
import {
  type Action,
  addOptions,
  costOptions,
  examples,
  flags,
  formatOptions,
  SESSION,
  sessionOptions,
} from "../options.ts";

export function defineReport(program: Command, action: Action): void {
  const html = new Option("--html <file>", "write one self-contained page instead").conflicts([
    "json",
    "format",
    "turn",
  ]);
  addOptions(
    program,
    flags.turn(),
    flags.limit("what fits two screens"),
    new Option("--verbose", "show every row, as --limit 0 does").implies({ limit: 0 }),
    ...formatOptions(),
    html,
    ...costOptions(),
    flags.content(),
    ...sessionOptions(),
  )
    .argument("[session]", SESSION)
    .addHelpText(
      "after",
      examples(
        "inspect                              the session written to last",
        "inspect rollout.jsonl --turn 3       one turn's requests and tool calls",
        "inspect 62ce57ae --cost              a session by the end of its id",
        "inspect --html session.html          the same as a page, with charts",
      ),
    )
    .addHelpText("after", "\nExit status: 0 done, 1 could not do the job, 2 wrong usage, 3 --check failed.")
    .action(action(() => import("./run.ts")));
}
