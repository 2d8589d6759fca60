import type { CallLists } from "../model/tool-call.ts";
import type { Turn } from "../model/turn.ts";
import type { Subject } from "./span.ts";

/** What a turn's spans stand for: the turn itself first, then the rest in the order of the file. */
export function subjectsOf(turn: Turn, calls: CallLists): Subject[] {
  const subjects: Subject[] = [{ of: "turn" }];
  const compactions = new Map(turn.compactions.map((compaction) => [compaction.request, compaction]));
  // A new context window is an install that needed no compact request.
  const windows = [...turn.newWindows];
  const addWindowsBefore = (line: number) => {
    for (let [next] = windows; next && next.install.source.line < line; [next] = windows) {
      subjects.push({ of: "install", install: next.install, contextBefore: next.contextBefore, compaction: null });
      windows.shift();
    }
  };
  for (const request of turn.requests) {
    addWindowsBefore(request.source.line);
    const compaction = compactions.get(request);
    subjects.push({ of: "request", request, compaction });
    if (compaction?.install)
      subjects.push({
        of: "install",
        install: compaction.install,
        contextBefore: compaction.contextBefore,
        compaction,
      });
    for (const call of calls.of(request)) subjects.push({ of: "tool", call });
  }
  addWindowsBefore(Number.POSITIVE_INFINITY);
  return subjects;
}
