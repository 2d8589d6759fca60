// What `inspect sessions` reads past the cache: sessions that are named one by one, and the details of turns and requests.
import { digestOf, type FamilyDigest } from "../../analysis/sessions/digest.ts";
import type { Grouping } from "../../analysis/sessions/groupings.ts";
import type { SessionRow } from "../../analysis/sessions/sessions.ts";
import { type Family, familiesOf } from "../../model/family.ts";
import type { Finding } from "../../model/findings.ts";
import { EVERYTHING, type Selector } from "../../session/select.ts";
import { asRead } from "../../session/session.ts";
import { traceIdsOf } from "../../trace/identity.ts";
import { turnLabel } from "../../views/kit/heading.ts";
import type { TurnDetail } from "../../views/sessions/list.ts";
import type { Io } from "../io.ts";
import { openSelection } from "../session.ts";

export class RolloutLookup {
  readonly findings: Finding[] = [];
  /** By thread id. */
  readonly details = new Map<string, TurnDetail[]>();

  constructor(
    private readonly io: Io,
    private readonly by: Grouping,
  ) {}

  /** The digests of a session that is named by a file or an id. A pipe is read only once, so its details are kept now. */
  async digests(name: string, selector: Selector): Promise<FamilyDigest[]> {
    const digests: FamilyDigest[] = [];
    for await (const { threads, findings } of this.read([name], selector)) {
      this.findings.push(...findings);
      for (const [root, ...children] of familiesOf(threads)) {
        this.keepDetails([root, ...children]);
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
    for await (const { threads } of this.read(folders, { ...EVERYTHING, threadIds }))
      for (const family of familiesOf(threads)) this.keepDetails(family);
  }

  private read(names: readonly string[], selector: Selector) {
    return openSelection(this.io, names, { captures: false }, selector).results(asRead([]), null);
  }

  private keepDetails(family: Family): void {
    const traceIdOf = this.by === "turn" ? traceIdsOf(family) : null;
    for (const thread of family) {
      if (this.details.has(thread.id)) continue;
      const details = thread.turns.map((turn) => ({
        label: turnLabel(turn),
        traceId: traceIdOf?.({ thread, turn }) ?? null,
        responseIds: this.by === "request" ? turn.requests.map(({ responseId }) => responseId) : [],
      }));
      this.details.set(thread.id, details);
    }
  }
}
