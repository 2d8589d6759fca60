import type { FamilyDigest } from "../../analysis/sessions/digest.ts";
import type { Listed } from "../../codex/files/catalog.ts";
import type { Finding } from "../../model/findings.ts";
import { FamilyCache } from "../cache/cache.ts";
import { pathsThatMayMatter, planOf, walk } from "../families.ts";
import type { Folders } from "../locate.ts";
import { anyPromptHolds } from "../prompts.ts";
import { isInProject, type Selector } from "../selector.ts";
import type { Progress } from "../threads.ts";
import { Crew } from "./crew.ts";
import { digesterOf } from "./digests.ts";

export interface Survey {
  /** Nothing is cut to the period, but families whose files were last written well before it are left out. */
  families: FamilyDigest[];
  /** Those that belong to no family, such as a file that cannot be read. */
  findings: Finding[];
}

export interface SurveyOptions {
  /** Null to leave the cache alone. */
  cacheFolder: string | null;
  progress?: Progress;
}

/** Digests the root threads' families that the cache does not have. */
async function digestChanged(folders: Folders, selector: Selector, cache: FamilyCache | null, progress?: Progress) {
  const { catalog } = folders;
  const unknown = pathsThatMayMatter(catalog, selector).filter((path) => !catalog.known.has(path));
  const crew = new Crew(catalog, unknown);
  try {
    await crew.readHeaders(unknown);
    const plan = await planOf(folders, selector);
    const changed: Listed[] = [];
    for (const root of plan.roots) if (!(await cache?.get(root.threadId))) changed.push(root);
    return { plan, fresh: await crew.digest(changed, progress) };
  } finally {
    crew.dismiss();
  }
}

/** The digest of every family in some folders: from the cache, or else read from its files. */
export async function survey(folders: Folders, selector: Selector, options: SurveyOptions): Promise<Survey> {
  const { catalog } = folders;
  const cache = options.cacheFolder === null ? null : new FamilyCache(options.cacheFolder, folders);
  const { plan, fresh } = await digestChanged(folders, selector, cache, options.progress);
  const digest = digesterOf(catalog);

  async function read({ threadId }: Listed) {
    const cached = fresh.has(threadId) ? undefined : await cache?.get(threadId);
    if (cached) return cached;
    const digested = fresh.get(threadId) ?? (await digest(threadId));
    await cache?.set(threadId, digested);
    return digested;
  }

  const { families, findings }: Survey = { families: [], findings: [] };
  for await (const threads of walk(plan, read, findings)) {
    const matches =
      isInProject(selector, threads[0].cwd, threads[0].gitRepository) &&
      (selector.grep === null || (await anyPromptHolds(threads, selector.grep)));
    families.push({ threads, matches });
  }
  cache?.save();
  return { families, findings };
}
