import { linkThreads } from "../ledger/lineage/tree.ts";
import type { Session } from "../model/session.ts";
import { unattached } from "./attachments.ts";
import type { Gathered } from "./family.ts";
import type { LoadOptions } from "./named.ts";
import { select, wholeSession } from "./selection.ts";
import { EVERYTHING } from "./selector.ts";

/** Reads what the user called SESSION, all at once: a file, an id or part of one, a folder, `-`, or nothing. */
export const loadSession = (name: string | undefined, options: LoadOptions): Promise<Session> =>
  wholeSession(select(name === undefined ? [] : [name], EVERYTHING, options));

/** A session of threads that were read elsewhere, as by `inspect watch`. */
export const sessionOf = ({ threads, findings }: Gathered): Session => unattached(linkThreads(threads), findings);
