import type { Compaction, Request } from "../../model/request.ts";
import type { Turn } from "../../model/turn.ts";
import type { RunningTotals, Total } from "../counter/totals.ts";
import { type Moment, msSince } from "../moment.ts";
import type { CallsByRequest } from "../tools/open-call.ts";
import type { TrackedTurn } from "../turns/tracked-turn.ts";
import type { Turns } from "../turns/turns.ts";
import type { Response } from "./response.ts";

/** A turn's `task_complete` follows its last `token_count` within this time. */
const END_DELAY_MS = 100;

/** The totals that one process reached during a turn, newest first, and the one that it had before. */
interface Branch {
  tip: Total;
  totals: Total[];
  base: Total | null;
}

/**
 * Sorts out the requests of processes that write to one rollout at the same time. A `token_count` has no turn id, so it
 * first goes to the open turn that began last. Each process keeps its own running total, so the totals branch. When a
 * turn ends, it takes the branch that is its own and passes on the rest.
 */
export class Writers {
  /** Up to Codex 0.132 a turn opens with a repeat of its own process's last `token_count`. */
  private readonly openedFrom = new Map<TrackedTurn, Total>();
  /** A remote compaction adds to no total, but the estimate that follows it holds its process's total. */
  private readonly compactionsAt = new Map<Total, Response[]>();

  constructor(
    private readonly turns: Turns,
    private readonly totals: RunningTotals,
    private readonly calls: CallsByRequest,
  ) {}

  seeRepeat(total: Total): void {
    const { latest, open } = this.turns;
    if (!latest || this.openedFrom.has(latest) || total.position > latest.began.position) return;
    const isAnothers = open.some((other) => this.openedFrom.get(other) && total.position > other.began.position);
    if (!isAnothers) this.openedFrom.set(latest, total);
  }

  seeCompaction(response: Response, total: Total): void {
    if (!response.request.usage) this.compactionsAt.set(total, [...(this.compactionsAt.get(total) ?? []), response]);
  }

  /** Gives null if no other turn overlapped this one, and else the last total of this one's own, if it has any. */
  turnEnded(ending: TrackedTurn, now: Moment): { tip: Total | undefined } | null {
    const start = ending.began.position;
    const isLatest = ending === this.turns.latest;
    // A turn that only ran a remote compaction has added nothing to any total.
    const addsNothing = this.turns.overlap && ending.isUnprompted && ending.turn.compactions.some(isUnrecorded);
    if (isLatest && !addsNothing && this.totals.lastJump < start) return null;
    const during = this.totals.since(start);
    const branches = branchesOf(during);
    if (isLatest && !addsNothing && branches.length <= 1 && !this.isAnothers(branches[0], ending)) return null;

    const own = addsNothing ? undefined : this.ownBranch(ending, branches, now);
    const sorted = own || addsNothing ? this.sortOut(during, new Set(own?.totals), ending) : [];
    const tangled = new Set([...this.turns.open.filter(({ began }) => began.position >= start), ...sorted]);
    const paid = during.flatMap(({ response }) => response?.request ?? []);
    for (const { turn, isOpen } of tangled) if (isOpen) dropUnrecorded(turn, paid, this.calls);
    return { tip: own?.tip };
  }

  /** Moves the requests of its own totals to the ending turn, and the rest out of it. Gives the turns that this touched. */
  private sortOut(during: readonly Total[], own: ReadonlySet<Total>, ending: TrackedTurn): TrackedTurn[] {
    const touched: TrackedTurn[] = [];
    for (const total of during) {
      const to = own.has(total) ? ending : this.otherTurnAt(total, ending);
      // A completed turn has taken its own branch, but it cannot have known that a compaction was another's.
      const paid = total.response && !total.response.turn.isCompleted ? [total.response] : [];
      for (const response of [...paid, ...(this.compactionsAt.get(total) ?? [])]) {
        if (!to || (to !== ending && response.turn !== ending)) continue;
        touched.push(response.turn, to);
        response.moveTo(to);
      }
    }
    return touched;
  }

  /** Whether the branch goes on from a total that another turn, which is still open, has reached or opened from. */
  private isAnothers(branch: Branch | undefined, ending: TrackedTurn): boolean {
    const base = branch?.base;
    const opened = this.openedFrom.get(ending);
    if (!base || opened === base) return false;
    return this.turns.open.some(
      (other) => other !== ending && (base.response?.turn === other || this.openedFrom.get(other) === base),
    );
  }

  private ownBranch(ending: TrackedTurn, branches: readonly Branch[], now: Moment): Branch | undefined {
    const free = branches.filter(({ tip }) => !tip.response?.turn.isCompleted);
    const likely = free.filter((branch) => !this.isAnothers(branch, ending));
    const opened = likely.filter(({ base }) => base === this.openedFrom.get(ending));
    if (ending.turn.status === "interrupted") {
      // It stops anywhere, so its end says nothing about its branch. Unless that is plain, the other turns decide.
      const candidates = opened.length > 0 ? opened : likely.filter((branch) => this.beganAlone(branch, ending));
      return candidates.length === 1 ? candidates[0] : undefined;
    }
    const candidates = [opened, likely, free].find((some) => some.length > 0) ?? [];
    // Turns that end at one moment end in the order of their last requests.
    const justAnswered = ({ tip: { response } }: Branch) =>
      response && !response.hasCall && (msSince(response.request.endedAt, now) ?? 0) <= END_DELAY_MS;
    return candidates.find(justAnswered) ?? candidates.at(-1);
  }

  private beganAlone({ totals }: Branch, ending: TrackedTurn): boolean {
    return totals.at(-1)?.response?.turn === ending && ending !== this.turns.latest;
  }

  /** The latest other turn that was running when the total was reached, and that may still lack requests. */
  private otherTurnAt({ position }: Total, ending: TrackedTurn): TrackedTurn | undefined {
    return this.turns.all.findLast(
      (other) =>
        other !== ending && other.began.position <= position && position < other.endPosition && !other.isCompleted,
    );
  }
}

const isUnrecorded = ({ request }: Compaction): boolean => request.usage === null;

/** One branch for each total that no later one goes on from, in the order of the file. */
function branchesOf(during: readonly Total[]): Branch[] {
  const parents = new Set(during.map(({ parent }) => parent));
  const inside = new Set<Total | null>(during);
  return during
    .filter((total) => !parents.has(total))
    .map((tip) => {
      const totals: Total[] = [];
      let base: Total | null = tip;
      for (; base && inside.has(base); base = base.parent) totals.push(base);
      return { tip, totals, base };
    });
}

/**
 * With two writers' lines interleaved, output without usage is most likely the other's, and proves no request. Its tool
 * calls go to the next request of the turn, or if it has none, to the next of those that were `paid` meanwhile.
 */
function dropUnrecorded(turn: Turn, paid: readonly Request[], calls: CallsByRequest): void {
  const isProven = (request: Request) => request.usage !== null || request.phase === "compact";
  const kept = turn.requests.filter(isProven);
  const heirs = kept.length > 0 ? kept : paid;
  if (heirs.length === 0) return;
  for (const dropped of turn.requests.filter((request) => !isProven(request))) {
    const heir = heirs.find((request) => request.source.line > dropped.source.line) ?? heirs.at(-1);
    if (heir) calls.handOver(dropped, heir);
  }
  turn.requests = kept;
}
