import type { Finding } from "../../model/findings.ts";
import { soundUsage } from "../../model/odd-usage.ts";
import type { OnlyInTotal } from "../../model/request.ts";
import type { Usage } from "../../model/usage.ts";
import { grouped } from "../../support/words.ts";
import type { Moment } from "../moment.ts";
import type { TrackedTurn } from "../turns/tracked-turn.ts";
import type { Turns } from "../turns/turns.ts";
import type { Requests } from "./requests.ts";
import type { Response } from "./response.ts";

/** How a migration has changed the file, as far as has been seen. */
type Migration =
  | { is: "none" }
  /** It has rewritten the file, and left out any turn that was rolled back. */
  | { is: "rewritten" }
  /** It may have kept a subagent's file only from its last compaction on. The first `token_count` will show. */
  | { is: "cut"; inherits: boolean };

/**
 * Finds the request for usage that the running total has gained without a `token_count` of its own. It answers only
 * where the file shows why there is none. Any other gain stays unexplained.
 */
export class UncountedRequests {
  /** A request that Codex may have added to the running total since the last `token_count`. */
  private candidate: { response: Response; cause: OnlyInTotal } | null = null;
  private migration: Migration = { is: "none" };
  private mixed: Finding | null = null;

  constructor(
    private readonly turns: Turns,
    private readonly requests: Requests,
  ) {}

  get isMigrated(): boolean {
    return this.migration.is === "rewritten";
  }

  get findings(): Finding[] {
    return this.mixed ? [this.mixed] : [];
  }

  seeMigration(): void {
    if (this.migration.is === "none") this.migration = { is: "rewritten" };
  }

  /** A subagent's file begins with a `compacted` record. `inherits` says whether it was given its parent's history. */
  seeCutStart(inherits: boolean): void {
    this.migration = { is: "cut", inherits };
  }

  /** From Codex 0.133 a response's `token_count` waits for its tools, and an interrupt can keep it from being written. */
  seeInterrupt(): void {
    const response = this.requests.latest;
    if (response?.hasCall && !response.request.usage) this.candidate = { response, cause: "interrupted" };
  }

  /** Codex 0.34 writes no `token_count` for a compaction. */
  seeCompactionWithoutRecord(): void {
    const response = this.requests.latest;
    if (response && !response.request.usage) this.candidate = { response, cause: "compaction" };
  }

  /** Takes every `token_count`, with what it gains beyond its own usage. Gives the response that the gain is paid to. */
  claim(gain: Usage | null, now: Moment): Response | null {
    const { candidate, migration } = this;
    this.candidate = null;
    if (migration.is === "cut") this.migration = { is: gain ? "rewritten" : "none" };
    if (!gain || gain.input === 0 || gain.output === 0) return null;
    const usage = soundUsage(gain);
    if (candidate && couldBeOf(candidate.response, usage))
      return candidate.response.payFromTotal(usage, candidate.cause);
    if (migration.is === "cut" && migration.inherits) {
      const message = `a migration removed the start of this file; an unknown share of the first ${grouped(gain.total)} tokens is the thread's own, and is in no total`;
      this.mixed = { code: "removed-usage", source: now.source, message };
      return null;
    }
    if (migration.is === "none") return null;
    const holder = migration.is === "cut" ? this.turns.currentAt(now) : this.removedTurn();
    return holder ? this.requests.addRemoved(holder).payFromTotal(usage, "migration") : null;
  }

  /** A rollback removes whole turns, so its gain shows before the next turn has any usage. */
  private removedTurn(): TrackedTurn | null {
    const next = this.turns.current;
    return next && !next.turn.requests.some(({ usage }) => usage) ? this.turns.insertRemoved(next) : null;
  }
}

/** A request sends the whole context again, less some reasoning. A much smaller gain is something else. */
const couldBeOf = ({ contextBefore }: Response, gain: Usage): boolean => gain.input >= (contextBefore ?? 0) / 4;
