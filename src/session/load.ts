import type { Session } from "../model/session.ts";
import type { LoadOptions } from "./named.ts";
import { select, wholeSession } from "./selection.ts";

export { sessionOf } from "./named.ts";

/** Reads what the user called SESSION, all at once: a file, an id or part of one, a folder, `-`, or nothing. */
export const loadSession = (name: string | undefined, options: LoadOptions): Promise<Session> =>
  wholeSession(select(name === undefined ? [] : [name], null, options));
