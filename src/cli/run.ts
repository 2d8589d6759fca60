import { CommanderError } from "commander";
import { errorCode, errorMessage, InspectError, systemReason, UnknownSessionError } from "../support/errors.ts";
import { safe } from "../views/kit/text.ts";
import { Exit, type Io, UsageError } from "./io.ts";
import { refuseFlagAsValue, similarCommand } from "./mistakes.ts";
import { createProgram } from "./program.ts";

/** Runs one command line and gives its exit status. */
export async function run(args: readonly string[], io: Io): Promise<Exit> {
  let status: Exit = Exit.done;
  const program = createProgram(io, (exit) => {
    status = exit;
  });
  const [word = ""] = args;
  const command = program.commands.find((known) => known.name() === word) ?? program;
  const suggestion = () => {
    const similar = similarCommand(program, word);
    return similar && `${word} is not a command. Did you mean \`inspect ${similar}\`?`;
  };
  // A mistyped command is taken for a session, and the flags after it are then unknown.
  program.configureOutput({
    outputError: (text, write) => {
      const hint = suggestion();
      write(hint ? `error: ${hint}\n` : text);
    },
  });

  try {
    refuseFlagAsValue(command, args);
    await program.parseAsync(args, { from: "user" });
    return status;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? Exit.done : Exit.usage;
    // Node itself fails so when it cannot open a part of the program.
    const outOfFiles = !(error instanceof InspectError) && errorCode(error) === "EMFILE" && systemReason(error);
    const expected = outOfFiles || error instanceof InspectError || error instanceof UsageError;
    if (!expected && io.env.INSPECT_DEBUG) throw error;
    const message = (error instanceof UnknownSessionError && suggestion()) || outOfFiles || errorMessage(error);
    const hint = expected ? "" : " (this is a bug; INSPECT_DEBUG=1 shows where)";
    io.stderr.write(`error: ${safe(message)}${hint}\n`);
    return error instanceof UsageError ? Exit.usage : Exit.failed;
  }
}
