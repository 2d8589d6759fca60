import { rolloutFoldersOf } from "../../codex/files/home.ts";
import { cacheFolder, codexHome } from "../../session/folders.ts";
import { existingHome, locateFolders } from "../../session/locate.ts";
import type { Selector } from "../../session/selector.ts";
import { type Survey, survey } from "../../session/survey/survey.ts";
import { InspectError } from "../../support/errors.ts";
import { refuseInsideHome } from "../files.ts";
import type { Io } from "../io.ts";
import { withProgress } from "../progress.ts";
import { type SelectorFlags, selectorOf } from "../selector.ts";

export interface SurveyFlags extends SelectorFlags {
  cache: boolean;
}

export interface OpenSurvey extends Survey {
  folders: readonly string[];
  selector: Selector;
}

/** Null if it would lie inside a Codex home, or if where it lies cannot be found out. */
function usableCacheFolder(io: Io, folders: readonly string[]): string | null {
  const folder = cacheFolder(io.env);
  const homes = new Set([codexHome(io.env), ...folders.filter((one) => rolloutFoldersOf(one).length > 0)]);
  try {
    for (const home of homes) refuseInsideHome(home, folder);
    return folder;
  } catch (error) {
    if (error instanceof InspectError) return null;
    throw error;
  }
}

/**
 * The digests of the families in the named folders, or else in the Codex home.
 * Pass a `selector` to cover other families than the flags say, such as those of a longer period.
 */
export async function openSurvey(
  io: Io,
  names: readonly string[],
  flags: SurveyFlags,
  selector: Selector = selectorOf(flags),
): Promise<OpenSurvey> {
  const folders = names.length > 0 ? names : [existingHome(codexHome(io.env))];
  const options = { cacheFolder: flags.cache ? usableCacheFolder(io, folders) : null };
  const { families, findings } = await withProgress(io, "Reading", (progress) =>
    survey(locateFolders(folders), selector, { ...options, progress }),
  );
  return { families, findings, folders, selector };
}
