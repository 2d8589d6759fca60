import { timeInId } from "../../model/source.ts";
import type { Thread } from "../../model/thread.ts";
import type { Turn } from "../../model/turn.ts";
import { maxBy } from "../../support/collections.ts";

/** A reviewer's thread is made within moments of the parent's `entered_review_mode`. */
const REVIEW_START_MS = 5000;

/** The thread's `/review` turns that another thread ran. The earliest versions made those requests in the turn itself. */
export const delegatedReviews = ({ turns }: Thread): Turn[] =>
  turns.filter((turn) => turn.kind === "review" && (turn.delegateTurnId !== null || turn.requests.length === 0));

/**
 * The parent's turn that this thread ran as its reviewer. From Codex 0.101 the parent's file names the reviewer's turn.
 * Before that, the two have only their folder and their time in common.
 */
export function reviewRunBy(reviewer: Thread, parent: Thread, reviews = delegatedReviews(parent)): Turn | undefined {
  const id = reviewer.turns[0]?.id ?? null;
  const named = id === null ? undefined : reviews.find((turn) => turn.delegateTurnId === id);
  const { createdAt } = reviewer;
  if (named || reviewer.relation !== "review" || reviewer.cwd !== parent.cwd || createdAt === null) return named;
  const distance = ({ startedAt }: Turn) => Math.abs(createdAt - (startedAt ?? 0));
  const near = reviews.filter((turn) => timeInId(turn.delegateTurnId) === null && distance(turn) <= REVIEW_START_MS);
  return maxBy(near, (turn) => -distance(turn));
}
