import { CommanderError } from "commander";
import { errorMessage, InspectError } from "../support/errors.ts";
import { safe } from "../views/kit/text.ts";
import { Exit, type Io, UsageError } from "./io.ts";
import { createProgram } from "./program.ts";

/** Runs one command line and gives its exit status. */
export async function run(args: readonly string[], io: Io): Promise<Exit> {
  let status: Exit = Exit.done;
  try {
    await createProgram(io, (exit) => {
      status = exit;
    }).parseAsync(args, { from: "user" });
    return status;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? Exit.done : Exit.usage;
    const expected = error instanceof InspectError || error instanceof UsageError;
    if (!expected && io.env.INSPECT_DEBUG) throw error;
    const hint = expected ? "" : " (this is a bug; INSPECT_DEBUG=1 shows where)";
    io.stderr.write(`error: ${safe(errorMessage(error))}${hint}\n`);
    return error instanceof UsageError ? Exit.usage : Exit.failed;
  }
}
