import fs from "node:fs";
import { Catalog, type Entry, readEntry } from "../codex/files/catalog.ts";
import { scopeAround, statOf } from "../codex/files/home.ts";
import { isChild } from "../model/family.ts";
import { groupBy } from "../support/collections.ts";
import { fileError, InspectError } from "../support/errors.ts";

/** What the user's SESSION turned out to be. */
export type Target =
  | { kind: "thread"; catalog: Catalog; entry: Entry; named: boolean }
  | { kind: "folder"; catalog: Catalog; folder: string }
  /** Standard input or a pipe, which can be read only once and lies in no folder. */
  | { kind: "stream"; path: string };

const LOOKS_LIKE_PATH = /[\\/.]/;
const MATCHES_SHOWN = 3;

export function homeCatalog(home: string): Catalog {
  if (!statOf(home)?.isDirectory())
    throw new InspectError(`there is no Codex home at ${home}. Name a rollout file, or set CODEX_HOME`);
  return new Catalog({ folder: home, deep: true });
}

/** The newest file is often a subagent's, and the user means the session that it works for. */
async function writtenLast(home: string): Promise<Target> {
  const catalog = homeCatalog(home);
  const times = catalog.paths.map((path) => ({ path, time: statOf(path)?.mtimeMs ?? 0 }));
  for (const { path } of times.reverse().sort((a, b) => b.time - a.time)) {
    const entry = await catalog.entry(path);
    if (entry?.identity && !isChild(entry.identity)) return { kind: "thread", catalog, entry, named: false };
  }
  throw new InspectError(`no session found in ${home}. Name a rollout file, or set CODEX_HOME`);
}

async function withId(part: string, home: string): Promise<Target> {
  const notFound = new InspectError(`${part} is no file, and no thread in ${home} has it in its id`);
  if (!statOf(home)?.isDirectory()) throw notFound;
  const catalog = homeCatalog(home);
  const matches = groupBy(
    await catalog.withId((id) => id.toLowerCase().includes(part.toLowerCase())),
    (entry) => entry.threadId,
  );
  const [first] = matches.values();
  const [entry] = matches.get(part) ?? (matches.size === 1 && first ? first : []);
  if (entry) return { kind: "thread", catalog, entry, named: false };
  if (matches.size === 0) throw notFound;
  const ids = [...matches.keys()].slice(0, MATCHES_SHOWN).join(", ");
  throw new InspectError(
    `${part} is ambiguous: ${matches.size} threads have it in their id (${ids}${matches.size > MATCHES_SHOWN ? ", …" : ""})`,
  );
}

export async function locate(session: string | undefined, home: string): Promise<Target> {
  if (session === undefined) return writtenLast(home);
  if (session === "") throw new InspectError("the session's name is empty");
  if (session === "-") return { kind: "stream", path: session };
  let stats: fs.Stats;
  try {
    stats = fs.statSync(session);
  } catch (error) {
    if (LOOKS_LIKE_PATH.test(session)) throw fileError("read", session, error);
    return withId(session, home);
  }
  if (stats.isDirectory())
    return { kind: "folder", folder: session, catalog: new Catalog({ folder: session, deep: true }) };
  if (!stats.isFile() || session.startsWith("/dev/fd/") || session === "/dev/stdin")
    return { kind: "stream", path: session };
  return { kind: "thread", entry: await readEntry(session), catalog: new Catalog(scopeAround(session)), named: true };
}
