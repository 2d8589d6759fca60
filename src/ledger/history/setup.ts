import type { SetupKind } from "../../model/history.ts";
import type { SetupPart } from "../../model/item-events.ts";

/** Remembers the instructions, tools and settings that were in force, to tell when they change. */
export class Setup {
  private readonly values = new Map<string, string>();

  /** Takes the parts that a line states, and gives the kinds of those that differ from before. */
  update(parts: readonly SetupPart[]): SetupKind[] {
    const changed: SetupKind[] = [];
    for (const { name, kind, value } of parts) {
      const known = this.values.get(name);
      if (value === known) continue;
      if (value === null || known !== undefined) changed.push(kind);
      if (value === null) this.values.delete(name);
      else this.values.set(name, value);
    }
    return changed;
  }
}
