import type { Turn } from "../model/turn.ts";
import type { Subject } from "./span.ts";

/** What a turn's spans stand for: the turn itself first, then the rest in the order of the file. */
export function subjectsOf(turn: Turn): Subject[] {
  const subjects: Subject[] = [{ of: "turn" }];
  const compactions = new Map(turn.compactions.map((compaction) => [compaction.request, compaction]));
  for (const request of turn.requests) {
    const compaction = compactions.get(request);
    subjects.push({ of: "request", request, compaction });
    if (compaction?.install) subjects.push({ of: "install", compaction, install: compaction.install });
    for (const call of request.toolCalls) subjects.push({ of: "tool", call });
  }
  return subjects;
}
