import { type Family, familiesOf } from "../model/family.ts";
import type { Finding } from "../model/findings.ts";
import { threadInPeriod } from "../model/period.ts";
import type { Session } from "../model/session.ts";
import { InspectError } from "../support/errors.ts";
import { attach, readAttachments, storedCaptures } from "./attachments.ts";
import { familiesIn } from "./families.ts";
import { type Folders, isFolder, locateFolders } from "./locate.ts";
import { type LoadOptions, loadNamed } from "./named.ts";
import { isInProject, matchesGrep, type Selector } from "./selector.ts";

/** The families that a command covers. */
export interface Selection {
  /** The folders that are searched, or null if one session was named. */
  folders: readonly string[] | null;
  /**
   * Each family in turn, whole, as a session of its own. Only one is in memory at a time.
   * A named session comes as one piece, and so does everything that `--with` is attached to.
   */
  sessions(): AsyncIterable<Session>;
  /** Those that belong to no family, such as a file that cannot be read. Complete once `sessions` has ended. */
  findings: Finding[];
}

function isSelected(selector: Selector | null, family: Family): boolean {
  if (!selector) return true;
  return (
    isInProject(selector, family[0]) &&
    family.some((thread) => threadInPeriod(selector.period, thread)) &&
    (selector.grep === null || family.some(({ turns }) => turns.some(({ prompt }) => matchesGrep(selector, prompt))))
  );
}

/** All the families as one session, oldest first, for a command that needs them together. */
export async function wholeSession(selection: Selection): Promise<Session> {
  const sessions: Session[] = [];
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

export function noRollout(folders: readonly string[], [first]: readonly Finding[]): InspectError {
  const reason = first ? ` (${first.source.file}: ${first.message})` : "";
  return new InspectError(`no rollout found in ${folders.join(", ")}${reason}`);
}

function selectInFolders({ folders, catalog }: Folders, selector: Selector | null, options: LoadOptions): Selection {
  const findings: Finding[] = [];
  async function* bare(): AsyncGenerator<Session> {
    let isEmpty = true;
    for await (const threads of familiesIn(catalog, selector, options, findings, options.progress)) {
      isEmpty = false;
      if (isSelected(selector, threads)) yield { threads, findings: [], captures: [], bundles: [], strayNotices: [] };
    }
    if (isEmpty && !selector?.threadIds) throw noRollout(folders, findings);
  }
  async function* sessions(): AsyncGenerator<Session> {
    const { captures, bundleFolders } = await readAttachments(options.with);
    // A capture may not say whose a notice is, so it is matched against all the families at once.
    const pieces = options.with.length > 0 ? [await wholeSession({ folders, findings: [], sessions: bare })] : bare();
    for await (const session of pieces) {
      const stored = await storedCaptures(session.threads, options.stateFolder);
      await attach(session, { captures: [...captures, ...stored], bundleFolders });
      yield session;
    }
  }
  return { folders, findings, sessions };
}

/** Takes what the user named: one session, any number of folders, or nothing for the session written to last. */
export function select(names: readonly string[], selector: Selector | null, options: LoadOptions): Selection {
  const [name] = names;
  if (names.length > 1 || (name !== undefined && isFolder(name)))
    return selectInFolders(locateFolders(names), selector, options);
  async function* sessions(): AsyncGenerator<Session> {
    const session = await loadNamed(name, options);
    if (familiesOf(session.threads).some((family) => isSelected(selector, family))) yield session;
  }
  return { folders: null, findings: [], sessions };
}
