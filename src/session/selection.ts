import type { Listed } from "../codex/files/catalog.ts";
import { type Family, familiesOf } from "../model/family.ts";
import type { Finding } from "../model/findings.ts";
import { type Need, USAGE_ONLY } from "../model/needs.ts";
import { threadInPeriod } from "../model/period.ts";
import type { Session } from "../model/session.ts";
import { InspectError } from "../support/errors.ts";
import { attach, readAttachments, storedCaptures, unattached } from "./attachments.ts";
import { planOf, walk } from "./families.ts";
import { bytesOf, FamilyReader, type Gathered } from "./family.ts";
import { type Folders, isFolder, isStream, locateFolders } from "./locate.ts";
import { type LoadOptions, loadNamed } from "./named.ts";
import { anyPromptHolds } from "./prompts.ts";
import { isInProject, type Selector } from "./selector.ts";

/** The families that a command covers. */
export interface Selection<Needs extends Need> {
  /** The folders that are searched, or null if one session was named. */
  folders: readonly string[] | null;
  /**
   * Each family in turn, whole, as a session of its own. Only one is in memory at a time.
   * A named session comes as one piece, and so does everything that `--with` is attached to.
   */
  sessions(): AsyncIterable<Session<Needs>>;
  /** Those that belong to no family, such as a file that cannot be read. Complete once `sessions` has ended. */
  findings: Finding[];
}

async function isSelected(selector: Selector, family: Family): Promise<boolean> {
  const { period, grep, threadIds } = selector;
  const places = family.map(({ files, turns }) => ({ files, firstTurn: turns[0]?.source ?? null }));
  return (
    isInProject(selector, family[0].cwd, family[0].origin.gitRepository) &&
    family.some((thread) => threadInPeriod(period, thread)) &&
    family.some(({ id }) => threadIds?.has(id) ?? true) &&
    (grep === null || (await anyPromptHolds(places, grep)))
  );
}

async function* selectedIn(folders: Folders, selector: Selector, options: LoadOptions, findings: Finding[]) {
  const { catalog } = folders;
  const plan = await planOf(folders, selector);
  options.progress?.expect(bytesOf(catalog, [...plan.roots, ...plan.children]));
  // Where most families may be turned down, they are chosen from a quick reading, and only the chosen are read in detail.
  const isChoosy = selector.project !== null || selector.grep !== null || Number.isFinite(selector.period.to);
  const reader = new FamilyReader(catalog, isChoosy ? USAGE_ONLY : options, options.progress);
  const detailed = new FamilyReader(catalog, options);
  let startId = "";
  function read({ threadId }: Listed): Promise<Gathered> {
    startId = threadId;
    return reader.read(threadId);
  }
  for await (const family of walk(plan, read, findings)) {
    if (!(await isSelected(selector, family))) continue;
    const ids = new Set(family.map(({ id }) => id));
    yield unattached(isChoosy ? (await detailed.read(startId)).threads.filter(({ id }) => ids.has(id)) : family);
  }
}

/** All the families as one session, oldest first, for a command that needs them together. */
export async function wholeSession<Needs extends Need>(selection: Selection<Needs>): Promise<Session<Needs>> {
  const sessions: Session<Needs>[] = [];
  for await (const session of selection.sessions()) sessions.push(session);
  sessions.sort((a, b) => (a.threads[0]?.createdAt ?? 0) - (b.threads[0]?.createdAt ?? 0));
  return {
    threads: sessions.flatMap(({ threads }) => threads),
    findings: [...selection.findings, ...sessions.flatMap(({ findings }) => findings)],
    captures: sessions.flatMap(({ captures }) => captures),
    bundles: sessions.flatMap(({ bundles }) => bundles),
    strayNotices: sessions.flatMap(({ strayNotices }) => strayNotices),
  };
}

function selectInFolders(names: readonly string[], selector: Selector, options: LoadOptions): Selection<Need> {
  const folders = locateFolders(names);
  const findings: Finding[] = [];
  const families = () => selectedIn(folders, selector, options, findings);
  async function* sessions(): AsyncGenerator<Session<Need>> {
    const { captures, bundleFolders } = await readAttachments(options.with);
    // A capture may not say whose a notice is, so it is matched against all the families at once.
    const together = () => wholeSession<Need>({ folders: names, findings: [], sessions: families });
    for await (const session of options.with.length > 0 ? [await together()] : families()) {
      const stored = await storedCaptures(session.threads, options.stateFolder);
      await attach(session, { captures: [...captures, ...stored], bundleFolders });
      if (session.threads.length > 0) yield session;
    }
  }
  return { folders: names, findings, sessions };
}

/** Takes what the user named: one session, any number of folders, or nothing for the session written to last. */
export function select<Needs extends Need>(
  names: readonly string[],
  selector: Selector,
  options: LoadOptions<Needs>,
): Selection<Needs> {
  const [name] = names;
  if (names.length > 1 || (name !== undefined && isFolder(name))) return selectInFolders(names, selector, options);
  if (selector.grep !== null && name !== undefined && isStream(name))
    throw new InspectError("--grep chooses among files, and cannot search a pipe");
  async function* sessions(): AsyncGenerator<Session<Need>> {
    const session = await loadNamed(name, options);
    for (const family of familiesOf(session.threads)) if (await isSelected(selector, family)) return yield session;
  }
  return { folders: null, findings: [], sessions };
}
