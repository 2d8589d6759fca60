import type { Need } from "../model/needs.ts";
import type { Session } from "../model/session.ts";
import type { LoadOptions } from "./named.ts";
import { select, wholeSession } from "./selection.ts";
import { EVERYTHING } from "./selector.ts";

/** Reads what the user called SESSION, all at once: a file, an id or part of one, a folder, `-`, or nothing. */
export const loadSession = <Needs extends Need>(
  name: string | undefined,
  options: LoadOptions<Needs>,
): Promise<Session<Needs>> => wholeSession(select(name === undefined ? [] : [name], EVERYTHING, options));
