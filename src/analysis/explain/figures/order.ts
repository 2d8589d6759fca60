import type { Source } from "../../../model/source.ts";
import type { Thread } from "../../../model/thread.ts";

/** Gives each line of a thread a number that grows from the first line of its first file to the last of its last. */
export const orderIn =
  ({ files }: Thread) =>
  ({ file, line }: Source): number =>
    files.indexOf(file) * 2 ** 32 + line;
