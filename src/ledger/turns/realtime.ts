import type { Time } from "../../model/source.ts";
import type { RealtimeChange, Turn } from "../../model/turn.ts";

/** Follows whether a voice conversation is on. A change takes effect with the next turn. */
export class Realtime {
  private active = false;
  private sinceLastTurn: RealtimeChange[] = [];

  /** From Codex 0.160, a `realtime_item` records each change. */
  change(active: boolean, at: Time): void {
    this.active = active;
    this.sinceLastTurn.push({ active, at, timing: at === null ? "unknown" : "recorded" });
  }

  turnBegan(turn: Turn): void {
    turn.realtime = this.active;
    if (this.sinceLastTurn.length === 0) return;
    turn.realtimeChanges = this.sinceLastTurn;
    this.sinceLastTurn = [];
  }

  /** Older versions show a change only in the next `turn_context`. */
  seeInContext(active: boolean, turn: Turn, at: Time): void {
    if (active === turn.realtime) return;
    turn.realtime = active;
    if (this.sinceLastTurn.length > 0) return;
    this.active = active;
    turn.realtimeChanges.push({ active, at, timing: at === null ? "unknown" : "inferred" });
  }
}
