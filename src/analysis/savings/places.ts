/**
 * A cache holds a request from its start up to some place. This pairs places in the recorded context with the same
 * places in the replayed one, so that a hit or a miss ends at the same item in both.
 */
export class CachePlaces {
  private recorded = [0];
  private replayed = [0];

  /** Only the base is the same in both contexts. */
  restart(base: number): void {
    this.recorded = [0, base];
    this.replayed = [0, base];
  }

  add(recorded: number, replayed: number): void {
    while (this.recorded.length > 1 && (this.recorded[this.recorded.length - 1] ?? 0) >= recorded) {
      this.recorded.pop();
      this.replayed.pop();
    }
    this.recorded.push(recorded);
    this.replayed.push(replayed);
  }

  /**
   * Pairs the short context that a compaction left with a longer one. A cache that ends late in the short one only lags
   * behind, and would lag by as many tokens in the other.
   */
  bridge(base: number, recorded: number, replayed: number): void {
    if (replayed <= recorded || recorded <= base + 2) return;
    const middle = Math.floor((base + recorded) / 2);
    this.add(middle, middle);
    this.add(middle + 1, middle + 1 + replayed - recorded);
  }

  replayedAt(place: number): number {
    const { recorded, replayed } = this;
    let at = recorded.length - 1;
    const end = recorded[at] ?? 0;
    const replayedEnd = replayed[at] ?? 0;
    if (place >= end) return replayedEnd + place - end;
    while (at > 1 && (recorded[at - 1] ?? 0) >= place) at--;
    const from = recorded[at - 1] ?? 0;
    const replayedFrom = replayed[at - 1] ?? 0;
    const stretch = ((replayed[at] ?? 0) - replayedFrom) / ((recorded[at] ?? 0) - from);
    return Math.min(replayedEnd, Math.round(replayedFrom + (place - from) * stretch));
  }
}
