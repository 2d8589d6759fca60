import type { EventBody, EventSink, Header } from "../model/events.ts";
import { CURRENT_TRAITS, UNKNOWN_ORIGIN } from "../model/origin.ts";
import type { Source, Time } from "../model/source.ts";
import { type LedgerOptions, ThreadLedger } from "./thread.ts";

/** A file, and the ids that its name gives. */
export interface RolloutFile {
  path: string;
  threadId: string | null;
  rolloutId: string | null;
  /** For a second copy of a rollout that went on differently: the line from which it is counted too. */
  ownFromLine?: number;
}

/** One rollout of a thread. A revert begins another; a second copy of the same one does not. */
interface Rollout {
  ledger: ThreadLedger;
  header: Header;
  /** The time on the header's line, which tells a copy of the file from a header that Codex wrote again. */
  writtenAt: Time;
  events: number;
}

export function unknownHeader(id: string): Header {
  const unknown = { parentId: null, createdAt: null, agentName: null, agentPath: null, cwd: null, codexVersion: null };
  return {
    ...unknown,
    origin: UNKNOWN_ORIGIN,
    traits: CURRENT_TRAITS,
    id,
    relation: "root",
    forkedFromId: null,
    base: null,
    firstOwnOrdinal: null,
    bare: false,
  };
}

/** The threads in some files. One thread can span files, and files joined with `cat` hold several threads. */
export class Ledger {
  readonly threads = new Map<string, ThreadLedger>();
  private readonly rollouts = new Map<string, Rollout>();

  constructor(private readonly options: LedgerOptions) {}

  open(file: RolloutFile): FileSink {
    return new FileSink(this, file);
  }

  find({ id, createdAt }: Header): Rollout | undefined {
    return this.rollouts.get(`${id} ${createdAt}`);
  }

  add(header: Header, rolloutId: string | null, source: Source, writtenAt: Time): Rollout {
    const ledger = this.threads.get(header.id) ?? new ThreadLedger(header, source, this.options);
    this.threads.set(header.id, ledger);
    ledger.openRollout(header, rolloutId, source);
    const rollout = { ledger, header, writtenAt, events: 0 };
    this.rollouts.set(`${header.id} ${header.createdAt}`, rollout);
    return rollout;
  }
}

/** Sends one file's events to the threads that they belong to. */
class FileSink implements EventSink {
  private rollout: Rollout | null = null;
  private readonly ancestors = new Set<string | null>();
  private afterHeader = false;
  /** Events of a second copy that the first has already given. */
  private toSkip = 0;
  /** Damage that was found before any thread could own it. */
  private readonly early: [EventBody, number][] = [];

  constructor(
    private readonly ledger: Ledger,
    private readonly file: RolloutFile,
  ) {}

  accept(event: EventBody, line: number, at: Time): void {
    const { kind } = event;
    if (kind === "header") {
      this.header(event.header, line, at);
    } else if (kind === "damage") {
      if (this.rollout) this.rollout.ledger.fold.accept(event, line, at);
      else this.early.push([event, line]);
    } else if (line < (this.file.ownFromLine ?? 0)) {
      // The first copy has given this event.
    } else if (this.toSkip > 0) {
      this.toSkip--;
    } else {
      const rollout = this.rollout ?? this.beginWithoutHeader();
      if (this.file.ownFromLine === undefined) rollout.events++;
      rollout.ledger.fold.accept(event, line, at);
    }
    this.afterHeader = kind === "header";
  }

  /** An empty file is a thread of which nothing is known. */
  end(): void {
    if (!this.rollout) this.beginWithoutHeader();
  }

  private header(header: Header, line: number, at: Time): void {
    if (this.rollout && this.isCopied(header, this.rollout.header, at)) {
      this.rollout.ledger.seeCopiedHeader(header);
      this.ancestors.add(header.id).add(header.parentId);
      return;
    }
    const known = this.ledger.find(header);
    const source = { file: this.file.path, line };
    const sameThread = header.id === this.rollout?.header.id;
    if (sameThread && (known ? known.writtenAt !== at : !header.base)) return;
    if (!known) {
      const named = !this.rollout && this.file.threadId === header.id;
      this.enter(this.ledger.add(header, named ? this.file.rolloutId : null, source, at));
      return;
    }
    this.enter(known);
    const { path: file, ownFromLine } = this.file;
    if (ownFromLine !== undefined) {
      known.ledger.openDivergedCopy({ file, line: ownFromLine });
      return;
    }
    this.toSkip = known.events;
    known.ledger.fold.moveTo(file);
    const message = "a second copy of the thread begins here; it is counted once";
    known.ledger.note({ code: "duplicate-file", source, message });
  }

  /** A fork's copy holds its ancestors' headers: directly behind its own, or stamped later than it was made. */
  private isCopied(header: Header, own: Header, at: Time): boolean {
    if (header.id === own.id || own.base || own.bare) return false;
    const isAncestor = this.ancestors.has(header.id);
    const restamped =
      at !== null && own.createdAt !== null && at >= own.createdAt && (header.createdAt ?? 0) <= own.createdAt;
    return this.afterHeader ? isAncestor || restamped : isAncestor && restamped;
  }

  private enter(rollout: Rollout): Rollout {
    this.rollout = rollout;
    this.toSkip = 0;
    this.ancestors.clear();
    this.ancestors.add(rollout.header.parentId);
    for (const [event, line] of this.early.splice(0)) rollout.ledger.fold.accept(event, line, null);
    return rollout;
  }

  private beginWithoutHeader(): Rollout {
    const source = { file: this.file.path, line: 1 };
    const rollout = this.enter(
      this.ledger.add(
        unknownHeader(this.file.threadId ?? this.file.path.replace(/.*[\\/]/, "")),
        this.file.rolloutId,
        source,
        null,
      ),
    );
    rollout.ledger.note({
      code: "missing-header",
      source,
      message: "the file does not begin with a session header",
    });
    return rollout;
  }
}
