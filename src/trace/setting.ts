import type { GrowingMisses } from "../analysis/context/cache/growing.ts";
import { cacheMisses } from "../analysis/context/cache/misses.ts";
import { repositoryName } from "../analysis/sessions/projects.ts";
import type { CacheMiss } from "../model/history.ts";
import type { TimelineNeeds } from "../model/needs.ts";
import type { Request } from "../model/request.ts";
import type { Thread } from "../model/thread.ts";
import type { PlanOptions } from "./options.ts";

/** What all the spans of one thread have in common. */
export interface Setting {
  thread: Thread<TimelineNeeds>;
  options: PlanOptions;
  /** The thread at the top of the family. */
  sessionId: string;
  /** Null unless the user has asked for it. */
  project: { name: string | null; branch: string | null } | null;
  missOf(request: Request): CacheMiss | undefined;
  /** The index of the first turn that installed a history. */
  firstInstall: number;
}

/** A repository has one name in all its clones and worktrees, which its folder has not. */
function projectOf({ origin, cwd }: Thread<TimelineNeeds>): Setting["project"] {
  const place = origin.gitRepository === null ? cwd : repositoryName(origin.gitRepository);
  return { name: place?.split(/[\\/]/).findLast(Boolean) ?? null, branch: origin.gitBranch };
}

function missFinder(thread: Thread<TimelineNeeds>): Setting["missOf"] {
  const misses = new Map(cacheMisses(thread).map((miss) => [miss.request, miss]));
  return (request) => misses.get(request);
}

export function settingOf(
  thread: Thread<TimelineNeeds>,
  top: Thread<TimelineNeeds>,
  options: PlanOptions,
  misses?: GrowingMisses,
): Setting {
  const compacted = thread.turns.find(
    ({ compactions, newWindows }) => newWindows.length > 0 || compactions.some(({ install }) => install),
  );
  return {
    thread,
    options,
    sessionId: top.id,
    project: options.tagProject ? projectOf(top) : null,
    missOf: misses?.of(thread) ?? missFinder(thread),
    firstInstall: compacted?.index ?? Number.POSITIVE_INFINITY,
  };
}
