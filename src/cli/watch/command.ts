import { type Command, Option } from "commander";
import { type Action, examples } from "../command.ts";
import { addOptions, deliveryOptions, flags } from "../options.ts";

export function defineWatch(program: Command, action: Action): void {
  addOptions(
    program.command("watch"),
    new Option("--app-server <url>", "ws://host:port or unix://path (default: Codex's shared daemon)"),
    new Option("--no-attach", "follow the files only: never connect to Codex, and capture no notices").conflicts(
      "appServer",
    ),
    new Option("--export", "send each finished turn, as `inspect export` would"),
    ...deliveryOptions().map((option) => option.implies({ export: true })),
    flags.json(),
    flags.content(),
  )
    .description("print each turn as it ends, and capture SafetyBuffering notices")
    .addHelpText(
      "after",
      examples(
        "inspect watch                        leave it running beside Codex",
        "inspect watch --export               and send each turn to Jaeger",
      ),
    )
    .action(action(() => import("./run.ts")));
}
