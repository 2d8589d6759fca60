import type { Header } from "../model/events.ts";
import { type Finding, isDamage } from "../model/findings.ts";
import { NO_ITEMS } from "../model/history.ts";
import type { Need } from "../model/needs.ts";
import type { Source } from "../model/source.ts";
import type { Thread } from "../model/thread.ts";
import { findingsIn } from "./findings.ts";
import { Fold } from "./fold.ts";
import { disownRepeat } from "./fold-usage.ts";
import { type Boundary, findBoundary, needsRelatives, type Untrimmed } from "./lineage/boundary.ts";
import { type IsCopied, inheritCounter, inheritCounts, splitTurns } from "./lineage/split.ts";

export interface LedgerOptions {
  needs: readonly Need[];
  /** For one who asks for a thread at every turn, and shows no findings. Finding them takes a pass over all its requests. */
  withoutFindings?: boolean;
}

/** One thread, from one file or several. It can be asked for its state, then fed more, and asked again. */
export class ThreadLedger {
  readonly fold: Fold;
  readonly files: string[] = [];
  /** The id in the parent's header, where a copy of that follows the thread's own. */
  private copiedParentId: string | null = null;
  private readonly rolloutIds: string[] = [];
  private readonly fileFindings: Finding[] = [];

  constructor(
    readonly header: Header,
    readonly source: Source,
    private readonly options: LedgerOptions,
  ) {
    this.fold = new Fold(header, options.needs);
  }

  get parentId(): string | null {
    return this.header.parentId ?? this.copiedParentId;
  }

  /** Whether the parent's file, or else its other children's, would settle what the thread's own files leave open. */
  get needsParent(): boolean {
    return this.fold.parts.marks.possibleRepeat !== null || needsRelatives(this.untrimmed());
  }

  seeCopiedHeader({ id }: Header): void {
    this.copiedParentId ??= id;
  }

  note(finding: Finding): void {
    this.fileFindings.push(finding);
  }

  /** Begins a rollout. `namedId` is the id in the file's name, which differs from the thread's after a revert. */
  openRollout({ id, base, createdAt }: Header, namedId: string | null, source: Source): void {
    const { rolloutIds } = this;
    const isFirst = rolloutIds.length === 0;
    const followsRevert = namedId !== null && namedId !== id;
    const baseRollout = base ? rolloutIds.indexOf(base.rolloutId) : -1;
    // In a fork, a base that is none of the thread's own rollouts is an ancestor's.
    const lacksBase = base !== null && baseRollout === -1 && this.parentId === null;
    if (lacksBase || (followsRevert && isFirst)) {
      const message = "the thread goes on from an earlier file that was not found; that file's usage is left out";
      this.note({ code: "missing-file", message, source });
    }
    // When the first message is edited nothing is kept, and the new file has no `history_base`.
    const undoesTurns = base !== null || (followsRevert && !isFirst);
    this.fold.openRollout(
      source.file,
      undoesTurns ? { rollout: baseRollout, endOrdinal: base?.endOrdinal ?? 0 } : null,
    );
    rolloutIds.push(namedId ?? (isFirst ? id : `${id} ${createdAt}`));
    this.addFile(source.file);
  }

  /** Goes on with a second copy of a rollout, from the line at which that copy went on differently. */
  openDivergedCopy(source: Source): void {
    this.fold.moveTo(source.file);
    this.addFile(source.file);
    const message = "a second copy of the thread went on differently from here; both continuations are counted";
    this.note({ code: "diverged-copy", source, message });
  }

  /**
   * The thread as far as it has been read. What was not needed is there, and empty.
   * `siblings` are other threads that name the same parent.
   */
  thread(parent: ThreadLedger | null = null, siblings: readonly ThreadLedger[] = []): Thread<Need> {
    const { fold, header, parentId } = this;
    const { parts } = fold;
    const relatives = { parent: parent?.untrimmed() ?? null, siblings: siblings.map((other) => other.untrimmed()) };
    const { possibleRepeat } = parts.marks;
    if (possibleRepeat && relatives.parent?.totals.has(possibleRepeat)) disownRepeat(parts);

    const boundary = findBoundary(this.untrimmed(), relatives);
    const isCopied = this.copiedBefore(boundary);
    const ownOf = <T extends { source: Source }>(all: T[]) =>
      boundary ? all.filter(({ source }) => !isCopied(source)) : all;
    const allTurns = parts.turns.all.map(({ turn }) => turn);
    const { copied, own } = boundary ? splitTurns(allTurns, isCopied) : { copied: [], own: allTurns };
    let index = 0;
    for (const turn of own) turn.index = ++index;
    const reading = parts.lines.reading(parts.counter.steps, parts.counter.totals.currentUsage);
    const evidence = header.base ? "reference" : boundary?.evidence;

    const thread: Thread<Need> = {
      id: header.id,
      parentId,
      relation: header.relation === "root" && parentId ? "fork" : header.relation,
      createdAt: header.createdAt,
      agentName: header.agentName,
      agentPath: header.agentPath,
      cwd: header.cwd,
      codexVersion: header.codexVersion,
      origin: header.origin,
      traits: header.traits,
      headerNamesParent: header.parentId !== null,
      source: this.source,
      files: this.files,
      turns: own,
      inheritance: evidence ? { evidence, turns: copied } : null,
      counter: reading && boundary ? inheritCounter(reading, copied, parts.counter.repeats, isCopied) : reading,
      history: parts.history?.entries(boundary ? isCopied : null) ?? [],
      items: parts.history?.items ?? NO_ITEMS,
      calls: parts.tools.lists,
      counts: boundary ? inheritCounts(parts.lines.all, isCopied) : parts.lines.all,
      spawned: ownOf(parts.tools.spawned),
      limits: ownOf(parts.readings.limits),
      goals: ownOf(parts.readings.goals),
      findings: [...fold.findings, ...this.fileFindings, ...parts.uncounted.findings],
    };
    if (!this.options.withoutFindings) thread.findings = thread.findings.concat(findingsIn(thread));
    return thread;
  }

  private addFile(file: string): void {
    if (!this.files.includes(file)) this.files.push(file);
  }

  /** A copy lies in the thread's first rollout. In files joined with `cat`, the next rollout follows under the same name. */
  private copiedBefore(boundary: Boundary | null): IsCopied {
    if (!boundary) return () => false;
    const first = this.source.file;
    const next = this.fold.parts.turns.all.find(({ began }) => began.rollout > 0)?.turn.source;
    const end = next?.file === first ? Math.min(boundary.line, next.line) : boundary.line;
    return ({ file, line }) => line < end && file === first;
  }

  private untrimmed(): Untrimmed {
    const { header, fold } = this;
    const { parts } = fold;
    return {
      header,
      turns: parts.turns.all,
      totals: parts.counter.totals,
      forked: header.forkedFromId !== null || this.copiedParentId !== null,
      migrated: parts.uncounted.isMigrated,
      damaged: fold.findings.some(isDamage),
      copiedUntilLine: parts.marks.copiedUntilLine,
    };
  }
}
