// Which files are copied, and the folder that they are copied to.
import fs from "node:fs";
import path from "node:path";
import { Catalog } from "../../codex/catalog.ts";
import { placeAround } from "../../codex/home.ts";
import { makeFolder, statOf } from "../../files/disk.ts";
import type { Session } from "../../model/session.ts";
import { findingsOf } from "../../model/totals.ts";
import { codexHome } from "../../session/find.ts";
import { CatalogRelatives } from "../../session/read/relatives.ts";
import { fileError, InspectError } from "../../support/errors.ts";
import { refuseInsideHome } from "../files.ts";
import type { Io } from "../io.ts";

export interface Originals {
  /** The threads' files, the first thread's first, and those that a finding names. */
  files: string[];
  /** The files of a fork's parent, or else of its siblings. They show which of the fork's turns are a copy. */
  relatives: string[];
}

function isReadable(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.R_OK);
    return statOf(file)?.isFile() ?? false;
  } catch {
    return false;
  }
}

/** Every file that the session's figures and findings rest on. */
export async function originalsOf(session: Session): Promise<Originals> {
  const { threads, captures } = session;
  if (captures[0]) throw new InspectError(`${captures[0].file} is a capture, and only rollouts can be redacted`);
  const named = findingsOf(session).map(({ source }) => source.file);
  const files = new Set([...threads.flatMap((thread) => thread.files), ...named.filter(isReadable)]);
  const ids = new Set(threads.map(({ id }) => id));
  const relatives = new Set<string>();
  for (const { parentId, inheritance, source } of threads) {
    if (!parentId || !inheritance || ids.has(parentId)) continue;
    const around = new CatalogRelatives(Catalog.of([placeAround(source.file)]));
    const found = await around.ask(inheritance.evidence === "siblings" ? "startedFrom" : "filesOf", parentId);
    for (const { path, threadId } of found) if (!ids.has(threadId) && !files.has(path)) relatives.add(path);
  }
  return { files: [...files], relatives: [...relatives] };
}

/** Makes the folder for a copy. It must hold nothing else, so that all of it can be sent without a second look. */
export function makeEmptyFolder(io: Io, folder: string, originals: readonly string[]): void {
  refuseInsideHome(codexHome(io.env), folder);
  // The session may lie in a Codex home other than the user's own.
  for (const { folder: home, deep } of originals.map(placeAround)) if (deep) refuseInsideHome(home, folder);
  if (statOf(folder)?.isDirectory() === false) throw new InspectError(`will not write to ${folder}: it is no folder`);
  try {
    makeFolder(folder);
    if (fs.readdirSync(folder).length === 0) return;
  } catch (error) {
    throw fileError("write", folder, error);
  }
  const other = path.join(folder, "redacted");
  throw new InspectError(`will not write to ${folder}: it is not empty. Name a new folder, such as ${other}`);
}
