import type { Body, Header } from "../../model/events.ts";
import type { Total } from "../counter/totals.ts";
import type { Moment } from "../moment.ts";

/** Collects the signs, met while reading, that some of a file's lines are copies of others. */
export class CopyMarks {
  private line = 0;
  private checkpoints = 0;
  private readonly responseIds = new Set<string>();
  private unconfirmed: Total | null = null;

  constructor(private readonly header: Header) {}

  /** No line before this one is the thread's own work. */
  get copiedUntilLine(): number {
    return this.line;
  }

  /** A first `token_count` that was taken for a request, but may only repeat the last one in the parent's file. */
  get possibleRepeat(): Total | null {
    return this.unconfirmed;
  }

  /** Before Codex 0.34, a resumed session's file opens with the whole earlier history as one batch. */
  checkpoint(afterRequests: boolean, { source }: Moment): void {
    if (++this.checkpoints === 2 && afterRequests) this.line = source.line;
  }

  /** False for a `token_usage_record` that was copied from the parent, or that has been seen before. */
  isNewRecord({ threadId, responseId }: Body<"usage-record">, { source }: Moment): boolean {
    const { header, responseIds } = this;
    if (threadId !== null && threadId !== header.id && header.codexVersion !== null) {
      // The `token_count` beside it is read as usual, and is taken off later with the rest of the copy.
      if (responseIds.size === 0) this.line = source.line;
      return false;
    }
    const known = responseIds.size;
    return responseIds.add(responseId ?? "").size > known || responseId === null;
  }

  suspectRepeat(total: Total): void {
    this.unconfirmed = total;
  }

  /** Gives the possible repeat, now that it is known to be one. */
  confirmRepeat(): Total | null {
    const total = this.unconfirmed;
    this.unconfirmed = null;
    return total;
  }
}
