import type { CallKind } from "../../model/history.ts";
import type { ToolCall, ToolOutcome } from "../../model/tool-call.ts";
import { entryOf } from "../../support/collections.ts";

/** One kind of call, with each outcome that it has had. */
export type Outcomes = { unknown: CallKind } & Partial<Record<ToolOutcome, CallKind>>;

/** Gives one shared object for all calls that are alike, so that the history need not hold on to the calls. */
export class CallKinds {
  private readonly known = new Map<string, Outcomes>();

  of({ name, server, command, otherCommands, file }: ToolCall): Outcomes {
    const key = `${name}\0${server}\0${command}\0${otherCommands.length > 0 ? otherCommands.join("\0") : ""}\0${file}`;
    return entryOf(this.known, key, () => ({
      unknown: { name, server, command, otherCommands, file, outcome: "unknown" },
    }));
  }
}

export function withOutcome(outcomes: Outcomes, outcome: ToolOutcome): CallKind {
  outcomes[outcome] ??= { ...outcomes.unknown, outcome };
  return outcomes[outcome];
}
