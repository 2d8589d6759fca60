import path from "node:path";
import { familiesOf } from "../../model/family.ts";
import type { Session } from "../../model/session.ts";
import type { Thread } from "../../model/thread.ts";
import { codexHome } from "../../session/find.ts";
import { shortId } from "../../support/words.ts";
import { safe } from "../../views/kit/text.ts";
import type { Io } from "../io.ts";

/** A longer path would push the rest of a suggested command off the line. */
const LONGEST_PATH = 32;

const NEEDS_NO_QUOTES = /^[\w./][\w./\\:@+=-]*$/;

const fits = (argument: string): boolean => argument.length <= LONGEST_PATH && NEEDS_NO_QUOTES.test(argument);

/** What to type for SESSION to name a thread in the next command. An id finds only what lies in the Codex home. */
export function sessionArgument(io: Io, { id, source: { file } }: Thread): string {
  if (path.resolve(file).startsWith(path.resolve(codexHome(io.env)) + path.sep)) return safe(shortId(id));
  return fits(file) ? file : "FILE";
}

/** The same for any thread of a session, but in the user's own words if they are short and name just one family. */
export function sessionArguments(io: Io, typed: string | undefined, { threads }: Session): (thread: Thread) => string {
  const isEnough = typed !== undefined && fits(typed) && familiesOf(threads).length === 1;
  return (thread) => (isEnough ? typed : sessionArgument(io, thread));
}
