import { Command } from "commander";
import { VERSION } from "../support/package.ts";
import { defineContext } from "./context/command.ts";
import { defineExplain } from "./explain/command.ts";
import { defineExport } from "./export/command.ts";
import type { Exit, Io } from "./io.ts";
import { defineLimits } from "./limits/command.ts";
import type { Action } from "./options.ts";
import { defineRedact } from "./redact/command.ts";
import { defineReport } from "./report/command.ts";
import { defineSavings } from "./savings/command.ts";
import { defineSessions } from "./sessions/command.ts";
import { defineShow } from "./show/command.ts";
import { defineTrace } from "./trace/command.ts";
import { defineWatch } from "./watch/command.ts";

/** In the order of `--help`. */
const COMMANDS = [
  defineReport,
  defineExplain,
  defineContext,
  defineTrace,
  defineExport,
  defineSessions,
  defineLimits,
  defineSavings,
  defineWatch,
  defineShow,
  defineRedact,
];

export function createProgram(io: Io, onExit: (status: Exit) => void): Command {
  const action: Action = (load) =>
    async function () {
      const { run } = await load();
      onExit(await run(io, this.args, this.opts() as never));
    };

  const program = new Command("inspect")
    .description(
      "Says where every token of an OpenAI Codex session went. Without a command, it prints what each turn used.",
    )
    .version(VERSION)
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ writeOut: (text) => io.stdout.write(text), writeErr: (text) => io.stderr.write(text) })
    .showHelpAfterError("Run with --help for the options and examples.")
    .helpCommand(true);

  for (const define of COMMANDS) define(program, action);
  return program;
}
