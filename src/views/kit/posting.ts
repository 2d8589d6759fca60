import type { Need } from "../../model/needs.ts";
import type { Session } from "../../model/session.ts";
import { type Identity, isNamedByFile, type Thread } from "../../model/thread.ts";

/**
 * The same threads with nothing private in their names, for output that is meant for posting. The model takes a
 * subagent's task name from the conversation, and a file's name is the user's, so both are numbered instead:
 * `subagent 2`, `unnamed-1`. The turns are the same objects as before.
 */
export function numberedThreads<T extends Identity & Pick<Thread, "source">>(threads: readonly T[]): T[] {
  let subagents = 0;
  let unnamed = 0;
  return threads.map((thread) => ({
    ...thread,
    id: isNamedByFile(thread) ? `unnamed-${++unnamed}` : thread.id,
    agentName: thread.relation === "subagent" ? String(++subagents) : null,
    agentPath: null,
    cwd: null,
  }));
}

/** The session to show in Markdown or on a page: as it is with `--content`, and otherwise with numbered threads. */
export const forPosting = <Needs extends Need>(session: Session<Needs>, content: boolean): Session<Needs> =>
  content ? session : { ...session, threads: numberedThreads(session.threads) };
