import { type Command, Option } from "commander";
import { type Action, addOptions, examples, flags, wholeNumber } from "../options.ts";

export function defineShow(program: Command, action: Action): void {
  addOptions(
    program.command("show"),
    new Option("--context <n>", "add this many lines before and after").argParser(wholeNumber(0)),
    new Option("--full", "do not cut long texts and lists"),
    flags.json(),
    flags.content(),
  )
    .description("what is on one line of a rollout")
    .argument("<place>", "FILE:LINE, as findings print it, or a session")
    .argument("[line]", "the line's number, if a session was given")
    .addHelpText(
      "after",
      examples(
        "inspect show rollout.jsonl:88",
        "inspect show 62ce57ae 88 --context 2    by a thread's id, with its neighbours",
        "inspect show rollout.jsonl.zst:88 --full",
      ),
    )
    .action(action(() => import("./run.ts")));
}
