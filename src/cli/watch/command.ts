import { type Command, Option } from "commander";
import { deliveryOptions } from "../delivery.ts";
import { type Action, addOptions, examples, flags } from "../options.ts";

export function defineWatch(program: Command, action: Action): void {
  addOptions(
    program.command("watch"),
    new Option(
      "--attach",
      "connect to Codex's shared daemon to capture SafetyBuffering notices; in rare cases Codex then ignores the sandbox that a resume asks for",
    ),
    new Option("--app-server <url>", "attach to the app server at ws://host:port or unix://path instead"),
    new Option("--no-attach", "follow the files only, as by default, and do not mention --attach"),
    new Option("--export", "send every span that the receiver does not have yet, old and new"),
    new Option("--since <when>", "send no turn from before a day (2026-03-02, 7d), a time, or now").implies({
      export: true,
    }),
    ...deliveryOptions().map((option) => option.implies({ export: true })),
    flags.json(),
    flags.content(),
  )
    .description("print each turn as it ends, and export it or capture its notices")
    .addHelpText(
      "after",
      examples(
        "inspect watch                        leave it running beside Codex",
        "inspect watch --attach               and capture SafetyBuffering notices",
        "inspect watch --export               and keep Jaeger filled with every session",
        "inspect watch --export --since 7d    but leave out what is older than a week",
      ),
    )
    .action(action(() => import("./run.ts")));
}
