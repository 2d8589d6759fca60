// The one walk over a folder's families. `selection.ts` walks them whole, and `survey/` as digests.
import { type Catalog, faultOf, type Listed } from "../codex/files/catalog.ts";
import { idsInName } from "../codex/files/home.ts";
import { familiesOf, isChild } from "../model/family.ts";
import type { Finding } from "../model/findings.ts";
import { timeInId } from "../model/ids.ts";
import type { Identity } from "../model/thread.ts";
import { smallest } from "../support/collections.ts";
import { DAY_MS } from "../support/durations.ts";
import { InspectError } from "../support/errors.ts";
import { plural } from "../support/words.ts";
import { firstChildAt, type Gathered, oldestFirst } from "./family.ts";
import type { Folders } from "./locate.ts";
import type { Selector } from "./selector.ts";

/** The threads to start reading from, each by one of its files, oldest first. */
export interface Plan extends Folders {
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
  const modified = catalog.statOf(path)?.mtimeMs ?? Number.POSITIVE_INFINITY;
  // Archives and package managers set dates of their own. One from before the thread was made says nothing.
  const isOld = modified + MODIFIED_SLACK_MS < period.from && modified > (timeInId(id) ?? Number.POSITIVE_INFINITY);
  return !isOld && (threadIds?.has(id) ?? true);
}

export const pathsThatMayMatter = (catalog: Catalog, selector: Selector): string[] =>
  catalog.paths.filter((path) => mayMatter(catalog, path, selector));

/** Finds the families that may hold something that is selected. It reads no more than headers. */
export async function planOf({ folders, catalog }: Folders, selector: Selector): Promise<Plan> {
  const paths = pathsThatMayMatter(catalog, selector);
  const threads = new Map<string, Listed>();
  for (const path of paths) {
    const file = await catalog.entry(path);
    if (file && !threads.has(file.threadId)) threads.set(file.threadId, file);
  }
  const plan: Plan = { folders, catalog, roots: [], children: [], faults: [...catalog.findings] };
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

function noRollout({ folders }: Folders, [first, ...others]: readonly Finding[]): InspectError {
  if (!first) return new InspectError(`no rollout found in ${folders.join(", ")}`);
  const more = others.length > 0 ? `. Nor could ${plural(others.length, "other file")} be read` : "";
  return new InspectError(faultOf(first) + more);
}

/** Gives each thread of a plan once, family by family. What belongs to no family is added to `findings`. */
export async function* walk<T extends Pick<Identity, "id" | "parentId" | "relation">>(
  plan: Plan,
  read: (start: Listed) => Gathered<T> | Promise<Gathered<T>>,
  findings: Finding[],
): AsyncGenerator<[T, ...T[]]> {
  findings.push(...plan.faults);
  const given = new Set<string>();
  const faultyFiles = new Set<string>();
  for (const start of [...plan.roots, ...plan.children]) {
    if (given.has(start.threadId)) continue;
    const gathered = await read(start);
    for (const finding of gathered.findings) {
      if (!faultyFiles.has(finding.source.file)) findings.push(finding);
      faultyFiles.add(finding.source.file);
    }
    const threads = gathered.threads.filter(({ id }) => !given.has(id));
    for (const { id } of threads) given.add(id);
    yield* familiesOf(threads);
  }
  if (given.size === 0 && faultyFiles.size > 0) throw noRollout(plan, findings);
}
