import type { Catalog, Entry } from "../codex/files/catalog.ts";
import { idsInName } from "../codex/files/home.ts";
import { linkThreads } from "../ledger/lineage/tree.ts";
import type { ReadOptions } from "../model/events.ts";
import { type Family, familiesOf, isChild } from "../model/family.ts";
import type { Finding } from "../model/findings.ts";
import { bytesOf, FamilyReader } from "./family.ts";
import type { Selector } from "./selector.ts";
import type { Progress } from "./threads.ts";

const createdAt = ({ identity }: Entry): number => identity?.createdAt ?? 0;

/** The threads to start reading from, oldest first. Children come last: by then most have been read with their parent. */
export async function startingPoints(catalog: Catalog, selector?: Selector | null): Promise<Entry[]> {
  const entries = await catalog.withId((id) => selector?.threadIds?.has(id) ?? true);
  for (const { identity } of entries) {
    const parentId = identity && isChild(identity) ? identity.parentId : null;
    if (parentId !== null && selector?.threadIds)
      entries.push(...(await catalog.filesOf(parentId)).filter((parent) => !entries.includes(parent)));
  }
  const ids = new Set<string | null>(entries.map(({ threadId }) => threadId));
  const rank = ({ identity, path }: Entry) => {
    if (identity && isChild(identity) && (identity.parentId === null || ids.has(identity.parentId))) return 2;
    return idsInName(path) ? 1 : 0;
  };
  return entries.sort((a, b) => rank(a) - rank(b) || createdAt(a) - createdAt(b));
}

/** Reads the families of a catalog one after the other. What cannot be read is added to `findings`. */
export async function* familiesIn(
  catalog: Catalog,
  selector: Selector | null,
  options: ReadOptions,
  findings: Finding[],
  progress?: Progress,
): AsyncGenerator<Family> {
  const entries = await startingPoints(catalog, selector);
  progress?.expect(bytesOf(entries.map(({ path }) => path)));
  const reader = new FamilyReader(catalog, options, (bytes) => progress?.advance(bytes));
  const given = new Set<string>();
  for (const { threadId } of entries) {
    if (given.has(threadId)) continue;
    const gathered = await reader.read(threadId);
    findings.push(...gathered.findings);
    const threads = gathered.threads.filter(({ id }) => !given.has(id));
    given.add(threadId);
    for (const { id } of threads) given.add(id);
    yield* familiesOf(linkThreads(threads.sort((a, b) => (a.createdAt ?? 0) - (b.createdAt ?? 0))));
  }
  findings.push(...catalog.findings);
}
