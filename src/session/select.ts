// Chooses the families that a command covers: first by the names, dates and headers of files, then by what was read.
import { Calendar } from "../analysis/sessions/calendar.ts";
import { repositoryName } from "../analysis/sessions/projects.ts";
import { type Catalog, faultOf, type Listed } from "../codex/catalog.ts";
import { idsInName } from "../codex/home.ts";
import { type Family, isChild } from "../model/family.ts";
import type { Finding } from "../model/findings.ts";
import { ALL_TIME, inPeriod, momentsOf, type Period } from "../model/period.ts";
import { timeInId } from "../model/source.ts";
import { largest, smallest } from "../support/collections.ts";
import { DAY_MS } from "../support/durations.ts";
import { InspectError } from "../support/errors.ts";
import { plural } from "../support/words.ts";
import type { Folders } from "./find.ts";
import { firstChildAt, oldestFirst } from "./read/family.ts";
import { anyPromptHolds, type PromptPlaces, promptPlacesOf } from "./read/prompts.ts";

/** Which families a command covers, and which of their usage. */
export interface Selector {
  period: Period;
  /** The time zone in which the user means days and hours. */
  calendar: Calendar;
  /** Text that the session's folder or repository must hold, or null. */
  project: string | null;
  /** Text that one of the family's prompts must hold, or null. */
  grep: string | null;
  /** If given, only the families that hold one of these threads. */
  threadIds?: ReadonlySet<string>;
}

export const EVERYTHING: Selector = { period: ALL_TIME, calendar: new Calendar(), project: null, grep: null };

const plain = (text: string): string => text.toLowerCase().replaceAll("\\", "/");

/** Each name is given a closing slash, so that `blog/` finds `/srv/blog` and its subfolders, but not `/srv/blog-old`. */
function isInProject({ project }: Selector, cwd: string | null, remote: string | null): boolean {
  if (project === null) return true;
  const ownerAndName = remote && repositoryName(remote).replace(/^[^/]*/, "");
  return [cwd, ownerAndName].some((name) => name && plain(`${name}/`).includes(plain(project)));
}

/** The threads to start reading from, each by one of its files, oldest first. */
export interface ReadingPlan extends Folders {
  roots: Listed[];
  /** Most are read with their parent. One whose parent is not found stands as a family of its own. */
  children: Listed[];
  /** The files and folders that the selection would cover if they could be read. */
  faults: Finding[];
}

/** A file system without time zones, or one with a clock of its own, can date a file hours before its last record. */
const MODIFIED_SLACK_MS = DAY_MS;

/** Whether a file may hold something that is selected, by its name and its date alone. */
function mayMatter(catalog: Catalog, path: string, { period, threadIds }: Selector): boolean {
  if (!threadIds && !Number.isFinite(period.from)) return true;
  const id = idsInName(path)?.threadId;
  if (id === undefined) return true;
  if (threadIds && !threadIds.has(id)) return false;
  const isOld = (time: number) => time + MODIFIED_SLACK_MS < period.from;
  const modified = catalog.statOf(path)?.mtimeMs ?? Number.POSITIVE_INFINITY;
  // Archives and package managers set dates of their own. One from before the thread was made says nothing.
  return !(isOld(modified) && modified > (timeInId(id) ?? Number.POSITIVE_INFINITY) && isOld(catalog.writtenAt(path)));
}

/** Finds the families that may hold something that is selected. It reads no more than headers. */
export async function readingPlanOf({ folders, catalog }: Folders, selector: Selector): Promise<ReadingPlan> {
  const paths = catalog.paths.filter((path) => mayMatter(catalog, path, selector));
  const threads = new Map<string, Listed>();
  for (const path of paths) {
    const file = await catalog.entry(path);
    if (file && !threads.has(file.threadId)) threads.set(file.threadId, file);
  }
  const plan: ReadingPlan = { folders, catalog, roots: [], children: [], faults: [...catalog.findings] };
  for (const file of threads.values()) {
    const { identity } = file;
    const worksFor = identity && isChild(identity) ? identity.parentId : undefined;
    const [parent] = worksFor ? await catalog.filesOf(worksFor) : [];
    if (parent && !threads.has(parent.threadId)) threads.set(parent.threadId, parent);
    (parent || worksFor === null ? plan.children : plan.roots).push(file);
  }
  const firstChild = smallest(threads.values(), ({ identity }) => (identity ? firstChildAt(identity) : 0));
  await catalog.readMadeBetween(firstChild, Number.POSITIVE_INFINITY);
  for (const path of paths) plan.faults.push(...[catalog.unreadable.get(path) ?? []].flat());

  // A file with a name of the user's choice may join several rollouts, and brings its threads' own files with it.
  const renamed = new Set(plan.roots.filter(({ path }) => !idsInName(path)));
  plan.roots.sort((a, b) => Number(renamed.has(b)) - Number(renamed.has(a)) || oldestFirst(a, b));
  plan.children.sort(oldestFirst);
  if (threads.size === 0 && paths.length === catalog.paths.length) throw noRollout(plan, plan.faults);
  return plan;
}

export function noRollout({ folders }: Folders, [first, ...others]: readonly Finding[]): InspectError {
  if (!first) return new InspectError(`no rollout found in ${folders.join(", ")}`);
  const more = others.length > 0 ? `. Nor could ${plural(others.length, "other file")} be read` : "";
  return new InspectError(faultOf(first) + more);
}

/** What choosing a family needs to know of it, as plain data. */
export interface Outline {
  /** The first thread's first. */
  threadIds: string[];
  cwd: string | null;
  gitRepository: string | null;
  prompts: PromptPlaces[];
  /** It lies in a period if one of these does. NaN stands for a time that is unknown. */
  times: Float64Array;
  /** A period that holds all that happened in it. Null if a time is unknown. */
  extent: Period | null;
}

export function outlineOf(family: Family): Outline {
  const moments: number[] = [];
  let [from, to] = [Number.POSITIVE_INFINITY, 0];
  for (const thread of family) {
    for (const time of momentsOf(thread)) moments.push(time ?? Number.NaN);
    from = Math.min(
      from,
      smallest(thread.turns, ({ startedAt }) => startedAt ?? Number.NaN),
    );
    to = Math.max(
      to,
      largest(thread.turns, ({ endedAt }) => endedAt ?? 0),
    );
  }
  for (const time of moments) {
    from = Math.min(from, time);
    to = Math.max(to, time);
  }
  return {
    threadIds: family.map(({ id }) => id),
    cwd: family[0].cwd,
    gitRepository: family[0].origin.gitRepository,
    prompts: family.map(promptPlacesOf),
    times: new Float64Array(moments),
    extent: Number.isNaN(from) ? null : { from, to: to + 1 },
  };
}

/** The period without the bounds that cut nothing off this family, so that its result also holds for other periods. */
export const cutFor = ({ extent }: Pick<Outline, "extent">, { from, to }: Period): Period => ({
  from: extent && from <= extent.from ? ALL_TIME.from : from,
  to: extent && to >= extent.to ? ALL_TIME.to : to,
});

/** Whether `--project` and `--grep` choose a family. */
export const matchesWords = async (selector: Selector, { cwd, gitRepository, prompts }: Outline): Promise<boolean> =>
  isInProject(selector, cwd, gitRepository) &&
  (selector.grep === null || (await anyPromptHolds(prompts, selector.grep)));

export const isSelected = async (selector: Selector, outline: Outline): Promise<boolean> =>
  outline.times.some((time) => inPeriod(selector.period, Number.isNaN(time) ? null : time)) &&
  outline.threadIds.some((id) => selector.threadIds?.has(id) ?? true) &&
  (await matchesWords(selector, outline));
