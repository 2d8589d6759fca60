import fs from "node:fs";
import { Catalog, type Entry, readEntry } from "../codex/files/catalog.ts";
import { scopeAround, statOf } from "../codex/files/home.ts";
import { isChild } from "../model/family.ts";
import { groupBy } from "../support/collections.ts";
import { fileError, InspectError, UnknownSessionError } from "../support/errors.ts";

/** What the user's SESSION turned out to be. */
export type Target =
  | { kind: "thread"; catalog: Catalog; entry: Entry; named: boolean }
  /** Standard input or a pipe, which can be read only once and lies in no folder. */
  | { kind: "stream"; path: string };

export interface Folders {
  folders: readonly string[];
  catalog: Catalog;
}

const LOOKS_LIKE_PATH = /[\\/.]/;
const MATCHES_SHOWN = 3;

export const isFolder = (name: string): boolean => statOf(name)?.isDirectory() ?? false;

export function existingHome(home: string): string {
  if (isFolder(home)) return home;
  throw new InspectError(`there is no Codex home at ${home}. Name a rollout file, or set CODEX_HOME`);
}

export const homeCatalog = (home: string): Catalog => Catalog.of([{ folder: existingHome(home), deep: true }]);

export function locateFolders(folders: readonly string[]): Folders {
  for (const folder of folders) {
    const stats = statOf(folder);
    if (!stats) throw new InspectError(`cannot read ${folder}: no such folder`);
    if (!stats.isDirectory()) throw new InspectError(`${folder} is no folder; \`inspect ${folder}\` reads one file`);
  }
  return { folders, catalog: Catalog.of(folders.map((folder) => ({ folder, deep: true }))) };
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
  const notFound = new UnknownSessionError(`${part} is no file, and no thread in ${home} has it in its id`);
  if (!isFolder(home)) throw notFound;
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
  if (!stats.isFile() || session.startsWith("/dev/fd/") || session === "/dev/stdin")
    return { kind: "stream", path: session };
  return { kind: "thread", entry: await readEntry(session), catalog: Catalog.of([scopeAround(session)]), named: true };
}
