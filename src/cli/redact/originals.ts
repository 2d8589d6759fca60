import fs from "node:fs";
import { Catalog } from "../../codex/files/catalog.ts";
import { scopeAround, statOf } from "../../codex/files/home.ts";
import type { Session } from "../../model/session.ts";
import { findingsOf } from "../../model/totals.ts";
import { InspectError } from "../../support/errors.ts";

export interface Originals {
  /** The threads' files, the first thread's first, and those that a finding names. */
  files: string[];
  /** The files of threads outside the session, without which a fork's own work could not be told from its copy. */
  parents: string[];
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
  const parents = new Set<string>();
  for (const { parentId, inheritance, source } of threads) {
    if (!parentId || !inheritance || threads.some(({ id }) => id === parentId)) continue;
    const entries = await Catalog.of([scopeAround(source.file)]).filesOf(parentId);
    for (const { path } of entries) parents.add(path);
  }
  return { files: [...files], parents: [...parents] };
}
