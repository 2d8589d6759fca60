// Finds the folders that the program uses, and what the user named: a file, a thread, folders, or the latest session.

import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import envPaths from "env-paths";
import { Catalog, type Listed, readEntry } from "../codex/catalog.ts";
import { placeAround } from "../codex/home.ts";
import { statOf } from "../files/disk.ts";
import { isChild } from "../model/family.ts";
import { groupBy } from "../support/collections.ts";
import { fileError, InspectError, UnknownSessionError } from "../support/errors.ts";
import { shellWord } from "../support/shell.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

export const codexHome = (env: Environment): string => env.CODEX_HOME || path.join(os.homedir(), ".codex");

const ownFolders = () => envPaths("rollout-inspector", { suffix: "" });

export const cacheFolder = (env: Environment): string => env.INSPECT_CACHE_DIR || ownFolders().cache;

/** `log` is XDG's state folder on Linux. Elsewhere it is a folder for logs, which the system may clear. */
export function stateFolder(env: Environment): string {
  const paths = ownFolders();
  return env.INSPECT_STATE_DIR || (os.platform() === "linux" ? paths.log : paths.data);
}

/** What the user's SESSION turned out to be. */
export type Target =
  | { kind: "thread"; catalog: Catalog; file: Listed; byPath: boolean }
  /** Standard input or a pipe, which can be read only once and lies in no folder. */
  | { kind: "stream"; path: string };

export interface Folders {
  folders: readonly string[];
  catalog: Catalog;
}

const LOOKS_LIKE_PATH = /[\\/.]/;
const MATCHES_SHOWN = 3;

export const isFolder = (name: string): boolean => statOf(name)?.isDirectory() ?? false;

export const isStream = (name: string): boolean =>
  name === "-" || (statOf(name) !== undefined && (!statOf(name)?.isFile() || /^\/dev\/(?:fd\/|stdin$)/.test(name)));

export function existingHome(home: string): string {
  if (isFolder(home)) return home;
  throw new InspectError(`there is no Codex home at ${home}. Name a rollout file, or set CODEX_HOME`);
}

export const homeCatalog = (home: string): Catalog => Catalog.of([{ folder: existingHome(home), deep: true }]);

export function locateFolders(folders: readonly string[]): Folders {
  for (const folder of folders) {
    const stats = statOf(folder);
    if (!stats) throw new InspectError(`cannot read ${folder}: no such folder`);
    if (!stats.isDirectory())
      throw new InspectError(
        `${folder} is no folder${folders.length > 1 ? ", and only folders can be named together" : ""}; \`inspect ${shellWord(folder)}\` reads one file`,
      );
  }
  return { folders, catalog: Catalog.of(folders.map((folder) => ({ folder, deep: true }))) };
}

/** The newest file is often a subagent's, and the user means the session that it works for. */
async function writtenLast(home: string): Promise<Target> {
  const catalog = homeCatalog(home);
  const times = catalog.paths.map((path) => ({ path, time: catalog.writtenAt(path) }));
  for (const { path } of times.reverse().sort((a, b) => b.time - a.time)) {
    const entry = await catalog.entry(path);
    if (entry?.identity && !isChild(entry.identity)) return { kind: "thread", catalog, file: entry, byPath: false };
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
  if (entry) return { kind: "thread", catalog, file: entry, byPath: false };
  if (matches.size === 0) throw notFound;
  const ids = [...matches.keys()].slice(0, MATCHES_SHOWN).join(", ");
  throw new InspectError(
    `${part} is ambiguous: ${matches.size} threads have it in their id (${ids}${matches.size > MATCHES_SHOWN ? ", …" : ""})`,
  );
}

export async function locate(session: string | undefined, home: string): Promise<Target> {
  if (session === undefined) return writtenLast(home);
  if (session === "") throw new InspectError("the session's name is empty");
  if (isStream(session)) return { kind: "stream", path: session };
  try {
    fs.statSync(session);
  } catch (error) {
    if (LOOKS_LIKE_PATH.test(session)) throw fileError("read", session, error);
    return withId(session, home);
  }
  return { kind: "thread", file: await readEntry(session), catalog: Catalog.of([placeAround(session)]), byPath: true };
}

/** The thread that the output of `codex exec --json` names: beside that file, or else in the Codex home. */
export async function locateLogged(log: string, threadId: string, home: string): Promise<Target> {
  const places = [...(isStream(log) ? [] : [placeAround(log)]), { folder: home, deep: true }];
  for (const place of places) {
    const catalog = Catalog.of([place]);
    const [file] = await catalog.filesOf(threadId);
    if (file) return { kind: "thread", catalog, file, byPath: false };
  }
  throw new InspectError(
    `${log === "-" ? "stdin" : log} is the output of \`codex exec --json\`, which holds no requests, and the rollout of its thread ${threadId} is not in ${home}. Set CODEX_HOME to the home that Codex ran with; with --ephemeral it writes no rollout`,
  );
}
