// What `inspect sessions` reads beside the digests of folders: sessions that are named one by one, and the details of turns and requests.
import { digestOf, type FamilyDigest } from "../../analysis/sessions/digest.ts";
import type { Grouping } from "../../analysis/sessions/groupings.ts";
import type { SessionRow } from "../../analysis/sessions/sessions.ts";
import { type Family, familiesOf } from "../../model/family.ts";
import type { Finding } from "../../model/findings.ts";
import { EVERYTHING, type Selector } from "../../session/select.ts";
import { asRead } from "../../session/session.ts";
import type { Task } from "../../session/task.ts";
import { traceIdsOf } from "../../trace/identity.ts";
import { turnLabel } from "../../views/kit/heading.ts";
import type { TurnDetail } from "../../views/sessions/list.ts";
import type { Io } from "../io.ts";
import { openSelection } from "../session.ts";

type ThreadDetails = [threadId: string, turns: TurnDetail[]];

/** Only turns have a label, which is text from the conversation and so must stay out of the cache. */
export const TURN_DETAILS_TASK: Task<never, Grouping, ThreadDetails[]> = {
  name: "turn-details",
  needs: [],
  isCached: (by) => by === "request",
  cutsToPeriod: false,
  run: ({ threads }, by) => familiesOf(threads).flatMap((family) => detailsOf(family, by)),
};

function detailsOf(family: Family, by: Grouping): ThreadDetails[] {
  const traceIdOf = traceIdsOf(family);
  return family.map((thread) => [
    thread.id,
    thread.turns.map((turn) =>
      by === "turn"
        ? { label: turnLabel(turn), traceId: traceIdOf({ thread, turn }) }
        : { responseIds: turn.requests.map(({ responseId }) => responseId) },
    ),
  ]);
}

export class RolloutLookup {
  readonly findings: Finding[] = [];
  /** By thread id. */
  readonly details = new Map<string, TurnDetail[]>();

  constructor(
    private readonly io: Io,
    private readonly by: Grouping,
    private readonly usesCache: boolean,
  ) {}

  /** The digests of a session that is named by a file or an id. A pipe is read only once, so its details are kept now. */
  async digests(name: string, selector: Selector): Promise<FamilyDigest[]> {
    const digests: FamilyDigest[] = [];
    for await (const { threads, findings } of this.select([name], selector).results(asRead([]), null)) {
      this.findings.push(...findings);
      for (const [root, ...children] of familiesOf(threads)) {
        this.keep(detailsOf([root, ...children], this.by));
        digests.push({ threads: [digestOf(root), ...children.map(digestOf)], matches: true });
      }
    }
    return digests;
  }

  /** Reads the sessions of those rows that are turns or requests, and have no details yet. */
  async addDetails(rows: readonly SessionRow[], folders: readonly string[]): Promise<void> {
    const threadIds = new Set(
      rows.flatMap(({ place }) => (place && !this.details.has(place.thread.id) ? place.root.id : [])),
    );
    if (threadIds.size === 0) return;
    const selection = this.select(folders, { ...EVERYTHING, threadIds });
    for await (const details of selection.results(TURN_DETAILS_TASK, this.by)) this.keep(details);
  }

  private select(names: readonly string[], selector: Selector) {
    return openSelection(this.io, names, { captures: false, cache: this.usesCache }, selector);
  }

  private keep(details: readonly ThreadDetails[]): void {
    for (const [threadId, turns] of details) if (!this.details.has(threadId)) this.details.set(threadId, turns);
  }
}
