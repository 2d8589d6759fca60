import { digestOf, type FamilyDigest, type ThreadDigest } from "../../analysis/sessions/digest.ts";
import type { Finding } from "../../model/findings.ts";
import { codexHome, existingHome, locateFolders } from "../../session/find.ts";
import { matchesWords, type Selector } from "../../session/select.ts";
import { FolderReader } from "../../session/session.ts";
import type { Task } from "../../session/task.ts";
import type { Io } from "../io.ts";
import { withProgress } from "../progress.ts";
import { type SelectorFlags, selectorOf } from "../selector.ts";
import { usableCacheFolder } from "../session.ts";

export const DIGEST_TASK: Task<never, null, ThreadDigest[]> = {
  name: "digest",
  needs: [],
  isCached: () => true,
  cutsToPeriod: false,
  run: ({ threads }) => threads.map(digestOf),
};

export interface DigestFlags extends SelectorFlags {
  cache: boolean;
}

export interface Digests {
  /** Nothing is cut to the period, but families whose files were last written well before it are left out. */
  families: FamilyDigest[];
  /** Those that belong to no family, such as a file that cannot be read. */
  findings: Finding[];
  folders: readonly string[];
  selector: Selector;
}

/**
 * The digests of the families in the named folders, or else in the Codex home.
 * Pass a `selector` to cover other families than the flags say, such as those of a longer period.
 */
export async function openDigests(
  io: Io,
  names: readonly string[],
  flags: DigestFlags,
  selector: Selector = selectorOf(flags),
): Promise<Digests> {
  const folders = names.length > 0 ? names : [existingHome(codexHome(io.env))];
  const options = {
    content: false,
    stateFolder: null,
    cacheFolder: flags.cache ? usableCacheFolder(io, folders) : null,
  };
  return withProgress(io, "Reading", async (progress) => {
    const reader = new FolderReader(locateFolders(folders), selector, { ...options, progress });
    const families: FamilyDigest[] = [];
    for await (const { outline, result } of reader.all(DIGEST_TASK, null)) {
      const [root, ...children] = result;
      if (root) families.push({ threads: [root, ...children], matches: await matchesWords(selector, outline) });
    }
    return { families, findings: reader.findings, folders, selector };
  });
}
