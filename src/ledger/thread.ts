import type { Header } from "../model/events.ts";
import type { Finding } from "../model/findings.ts";
import { CURRENT_TRAITS, UNKNOWN_ORIGIN } from "../model/origin.ts";
import type { Source } from "../model/source.ts";
import type { Inheritance, Thread } from "../model/thread.ts";
import { findingsIn } from "./findings.ts";
import { Fold } from "./fold.ts";
import { findBoundary, inheritSteps, needsParent, splitTurns, type Untrimmed } from "./lineage/inherited.ts";

/** One thread, from one file or several. It can be asked for its state, then fed more, and asked again. */
export class ThreadLedger {
  readonly fold: Fold;
  readonly files: string[] = [];
  /** The parent's header, where a copy of it follows the thread's own. */
  copiedParentId: string | null = null;
  private readonly rolloutIds = [] as string[];
  private readonly missingFiles: Finding[] = [];
  private refersToParent = false;

  constructor(
    readonly header: Header,
    readonly source: Source,
    keepsHistory: boolean,
  ) {
    this.fold = new Fold(header, keepsHistory);
  }

  get parentId(): string | null {
    return this.header.parentId ?? this.copiedParentId;
  }

  /** Whether the parent's file would settle something that the thread's own files leave open. */
  get needsParent(): boolean {
    return this.fold.marks.possibleRepeat !== null || needsParent(this.untrimmed());
  }

  openRollout(header: Header, rolloutId: string, source: Source): void {
    const { base } = header;
    if (base && !this.rolloutIds.includes(base.rolloutId)) {
      const isRevert = this.files.length > 0 || rolloutId !== header.id || this.parentId === null;
      this.refersToParent ||= this.files.length === 0;
      const message = "the thread goes on from an earlier file that was not found; that file's usage is left out";
      if (isRevert && (base.rolloutId === header.id || this.parentId === null))
        this.missingFiles.push({ code: "missing-file", message, source });
    }
    if (!this.files.includes(source.file)) this.files.push(source.file);
    this.fold.openRollout(
      source.file,
      base && { rollout: this.rolloutIds.indexOf(base.rolloutId), endOrdinal: base.endOrdinal },
    );
    this.rolloutIds.push(rolloutId);
  }

  thread(parent: ThreadLedger | null = null): Thread {
    const { fold, header, parentId } = this;
    const { possibleRepeat } = fold.marks;
    if (possibleRepeat && parent?.fold.counter.totals.has(possibleRepeat)) fold.disownRepeat();
    const boundary = findBoundary(this.untrimmed(), parent?.untrimmed() ?? null);
    const nextRollout = fold.turns.all.find(({ began }) => began.rollout > 0)?.turn.source;
    const endOfCopy = Math.min(
      boundary?.line ?? 0,
      nextRollout?.file === this.source.file ? nextRollout.line : Number.POSITIVE_INFINITY,
    );
    const isCopied = ({ file, line }: Source) => line < endOfCopy && file === this.source.file;

    const { copied, own } = splitTurns(
      fold.turns.all.map((draft) => draft.turn),
      isCopied,
    );
    for (const [position, turn] of own.entries()) turn.index = position + 1;
    const counter = fold.lines.reading(fold.counter.steps, fold.counter.totals.current.usage);
    if (counter && boundary) {
      counter.steps = inheritSteps(counter.steps, copied, fold.counter, isCopied);
      counter.counts = counter.counts.map((line) => (isCopied(line.source) ? { ...line, requests: [] } : line));
    }
    const evidence: Inheritance["evidence"] | undefined = this.refersToParent ? "reference" : boundary?.evidence;

    const thread: Thread = {
      id: header.id,
      parentId,
      relation: header.relation === "root" && parentId ? "fork" : header.relation,
      createdAt: header.createdAt,
      agentName: header.agentName,
      agentPath: header.agentPath,
      cwd: header.cwd,
      codexVersion: header.codexVersion,
      origin: header.origin ?? UNKNOWN_ORIGIN,
      traits: header.traits ?? CURRENT_TRAITS,
      source: this.source,
      files: this.files,
      turns: own,
      inheritance: evidence ? { evidence, turns: copied } : null,
      counter,
      history: fold.history?.entries(boundary ? isCopied : null) ?? [],
      spawned: fold.tools.spawned.filter(({ source }) => !isCopied(source)),
      limits: fold.readings.limits.filter(({ source }) => !isCopied(source)),
      goals: fold.readings.goals.filter(({ source }) => !isCopied(source)),
      findings: [...fold.findings, ...this.missingFiles],
    };
    thread.findings = thread.findings.concat(findingsIn(thread));
    return thread;
  }

  private untrimmed(): Untrimmed {
    const { header, fold } = this;
    return {
      header,
      drafts: fold.turns.all,
      counter: fold.counter,
      forked: header.forkedFromId !== null || this.copiedParentId !== null,
      markedLine: fold.marks.copiedUntilLine,
    };
  }
}
