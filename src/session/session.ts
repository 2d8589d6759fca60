// The one way from what the user named to a command's results: find, select, and read through the pool and the cache.

import type { Listed } from "../codex/catalog.ts";
import { familiesOf } from "../model/family.ts";
import type { Finding } from "../model/findings.ts";
import { type Need, type ReadOptions, readsCalls } from "../model/needs.ts";
import { ALL_TIME } from "../model/period.ts";
import type { Session } from "../model/session.ts";
import { sum } from "../model/usage.ts";
import type { largest } from "../support/collections.ts";
import { InspectError } from "../support/errors.ts";
import { Cache } from "./cache.ts";
import { type Folders, isFolder, isStream, locate, locateFolders, type Target } from "./find.ts";
import { Pool } from "./pool.ts";
import { attach, readAttachments, storedCaptures } from "./read/attachments.ts";
import { type LoadOptions, loadNamed } from "./read/named.ts";
import {
  EVERYTHING,
  isSelected,
  noRollout,
  outlineOf,
  type ReadingPlan,
  readingPlanOf,
  type Selector,
} from "./select.ts";
import { type FamilyResult, type Task, TaskRunner } from "./task.ts";

/** The families that a command covers. Nothing is read until results are asked for. */
export interface Selection {
  /** The folders that are searched, or null if one session was named. */
  folders: readonly string[] | null;
  /** About how much there is to read, or with `largest` how much in one file. A stream counts as nothing. */
  bytes(combine?: typeof largest): Promise<number>;
  /** A task's result for each family in turn. A named session has one, and so has all that `--with` is attached to. */
  results<Needs extends Need, Input, Result>(task: Task<Needs, Input, Result>, input: Input): AsyncIterable<Result>;
  /** Those that belong to no family, such as a file that cannot be read. Complete once the results have ended. */
  findings: Finding[];
}

/** Gives each family as it is, on the main thread. */
export const asRead = <Needs extends Need>(needs: readonly Needs[]): Task<Needs, null, Session<Needs>> => ({
  name: null,
  needs,
  isCached: () => false,
  cutsToPeriod: false,
  run: (session) => session,
});

/** Reads no more than it takes to choose families. */
export const OUTLINE_TASK: Task<never, null, null> = {
  name: "outline",
  needs: [],
  isCached: () => true,
  cutsToPeriod: false,
  run: () => null,
};

/** The families in some folders. */
export class FolderReader {
  findings: Finding[] = [];
  private readonly cache: Cache | null;
  private plan: ReadingPlan | undefined;

  constructor(
    private readonly folders: Folders,
    private readonly selector: Selector,
    private readonly options: Omit<LoadOptions, "home" | "with">,
  ) {
    this.cache = options.cacheFolder ? new Cache(options.cacheFolder, folders) : null;
  }

  async *selected<Input, Result>(task: Task<Need, Input, Result>, input: Input): AsyncGenerator<Result> {
    const { selector } = this;
    // Where most families may be turned down, they are chosen from a quick reading, and only the chosen are read in full.
    const isChoosy = selector.project !== null || selector.grep !== null || Number.isFinite(selector.period.to);
    if (!isChoosy || !readsCalls(task.needs)) {
      for await (const { outline, result } of this.all(task, input))
        if (await isSelected(selector, outline)) yield result;
      return;
    }
    const starts = new Set<Listed>();
    const chosen = new Set<string | undefined>();
    for await (const { outline, start } of this.all(OUTLINE_TASK, null)) {
      if (!(await isSelected(selector, outline))) continue;
      starts.add(start);
      chosen.add(outline.threadIds[0]);
    }
    for await (const { outline, result } of this.from([...starts], task, input, new Set()))
      if (chosen.has(outline.threadIds[0])) yield result;
  }

  /** Every family, selected or not, but for those whose files were last written well before the period. */
  async *all<Input, Result>(task: Task<Need, Input, Result>, input: Input) {
    this.plan ??= await readingPlanOf(this.folders, this.selector);
    const { roots, children, faults } = this.plan;
    const given = new Set<string>();
    this.findings = [...faults];
    yield* this.from(roots, task, input, given);
    yield* this.from(
      children.filter(({ threadId }) => !given.has(threadId)),
      task,
      input,
      given,
    );
    if (given.size === 0 && this.findings.length > faults.length) throw noRollout(this.plan, this.findings);
    await this.cache?.saveFiles();
  }

  /** Gives each thread once, family by family, and adds it to `given`. */
  private async *from<Input, Result>(
    starts: readonly Listed[],
    task: Task<Need, Input, Result>,
    input: Input,
    given: Set<string>,
  ) {
    if (starts.length === 0) return;
    const { catalog } = this.folders;
    const { content, thorough, stateFolder, progress } = this.options;
    const job = { input, period: this.selector.period, content, thorough, stateFolder };
    const cache = !content && task.isCached(input) ? this.cache?.outcomesOf(task, job) : undefined;
    const kept = new Map<Listed, (() => FamilyResult<Result>[]) | null | undefined>();
    for (const start of starts) kept.set(start, await cache?.find(start.threadId));
    const outcomes = new Pool(
      catalog,
      starts.filter((start) => !kept.get(start)),
      task,
      job,
      progress,
    ).outcomes();

    const read = async ({ threadId }: Listed): Promise<FamilyResult<Result>[]> => {
      const { value: outcome } = await outcomes.next();
      if (!outcome) throw new RangeError(`the pool has no outcome for ${threadId}`);
      cache?.keep(threadId, outcome);
      for (const finding of outcome.findings)
        if (!this.findings.some(({ source }) => source.file === finding.source.file)) this.findings.push(finding);
      return outcome.families;
    };
    try {
      for (const start of starts) {
        let families = kept.get(start)?.() ?? (await read(start));
        if (given.has(start.threadId)) continue;
        // A thread can stand both in a file of its own and in one that joins several rollouts.
        if (families.some(({ outline }) => outline.threadIds.some((id) => given.has(id))))
          ({ families } = await new TaskRunner(catalog, task, job).run(start.threadId, given));
        for (const { outline, result } of families) {
          for (const id of outline.threadIds) given.add(id);
          yield { start, outline, result };
        }
      }
    } finally {
      await outcomes.return();
    }
    await cache?.save();
  }
}

async function joined<Needs extends Need>(all: AsyncIterable<Session<Needs>>): Promise<Session<Needs>> {
  const sessions: Session<Needs>[] = [];
  for await (const session of all) sessions.push(session);
  sessions.sort((a, b) => (a.threads[0]?.createdAt ?? 0) - (b.threads[0]?.createdAt ?? 0));
  return {
    threads: sessions.flatMap(({ threads }) => threads),
    findings: sessions.flatMap(({ findings }) => findings),
    captures: sessions.flatMap(({ captures }) => captures),
    bundles: sessions.flatMap(({ bundles }) => bundles),
    strayNotices: sessions.flatMap(({ strayNotices }) => strayNotices),
  };
}

/** All the families as one session, oldest first, for a command that needs them together. */
export async function wholeSession<Needs extends Need>(
  selection: Selection,
  needs: readonly Needs[],
): Promise<Session<Needs>> {
  const session = await joined(selection.results(asRead(needs), null));
  return { ...session, findings: [...selection.findings, ...session.findings] };
}

function selectInFolders(names: readonly string[], selector: Selector, options: LoadOptions): Selection {
  const folders = locateFolders(names);
  const { catalog } = folders;
  const hasAttachments = options.with.length > 0;
  const reader = new FolderReader(folders, selector, hasAttachments ? { ...options, stateFolder: null } : options);
  return {
    folders: names,
    bytes: async (combine = sum) => combine(catalog.paths, (path) => catalog.unpackedBytesOf(path)),
    async *results(task, input) {
      if (!hasAttachments) return yield* reader.selected(task, input);
      // A capture may not say whose a notice is, so it is matched against all the families at once.
      const { captures, bundleFolders } = await readAttachments(options.with);
      const session = await joined(reader.selected(asRead<Need>(task.needs), null));
      const stored = await storedCaptures(session.threads, options.stateFolder);
      await attach(session, { captures: [...captures, ...stored], bundleFolders });
      if (session.threads.length > 0) yield task.run(session, input, task.cutsToPeriod ? selector.period : ALL_TIME);
    },
    get findings() {
      return reader.findings;
    },
  };
}

function selectNamed(name: string | undefined, selector: Selector, options: LoadOptions): Selection {
  if (selector.grep !== null && name !== undefined && isStream(name))
    throw new InspectError("--grep chooses among files, and cannot search a pipe");
  let found: Promise<Target> | undefined;
  const target = () => {
    found ??= locate(name, options.home);
    return found;
  };
  return {
    folders: null,
    // What is wrong with the name is reported when the session is read.
    bytes: () =>
      target().then(
        (one) => (one.kind === "thread" ? one.catalog.unpackedBytesOf(one.file.path) : 0),
        () => 0,
      ),
    async *results(task, input) {
      const session = await loadNamed(name, { ...options, needs: task.needs }, target);
      for (const family of familiesOf(session.threads))
        if (await isSelected(selector, outlineOf(family)))
          return yield task.run(session, input, task.cutsToPeriod ? selector.period : ALL_TIME);
    },
    findings: [],
  };
}

/** Takes what the user named: one session, any number of folders, or nothing for the session written to last. */
export function select(names: readonly string[], selector: Selector, options: LoadOptions): Selection {
  const [name] = names;
  const inFolders = names.length > 1 || (name !== undefined && isFolder(name));
  return inFolders ? selectInFolders(names, selector, options) : selectNamed(name, selector, options);
}

/** Reads what the user called SESSION, all at once: a file, an id or part of one, a folder, `-`, or nothing. */
export const loadSession = <Needs extends Need>(
  name: string | undefined,
  options: LoadOptions & ReadOptions<Needs>,
): Promise<Session<Needs>> =>
  wholeSession(select(name === undefined ? [] : [name], EVERYTHING, options), options.needs);
