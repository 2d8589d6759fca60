import type { Finding } from "../../model/findings.ts";
import { type Source, timeInId } from "../../model/source.ts";
import type { Thread } from "../../model/thread.ts";
import type { AgentAddress } from "../../model/tool-call.ts";
import type { Turn } from "../../model/turn.ts";
import { sum } from "../../model/usage.ts";
import { grouped, shortId } from "../../support/words.ts";

/** How much of the thread's running total comes from the history that it started with. */
export const inheritedTokens = ({ counter }: Thread): number =>
  sum(counter?.steps ?? [], ({ cause, inTotal }) => (cause === "inherited" ? inTotal.total : 0));

/** The warning for a thread whose parent's rollout is not at hand. Null if it inherited no usage. */
export function parentNotFound(thread: Thread): Finding | null {
  const tokens = inheritedTokens(thread);
  if (thread.parentId === null || tokens <= 0) return null;
  const message = `the rollout of the parent, thread ${shortId(thread.parentId)}, was not found; the ${grouped(tokens)} tokens inherited from it are in no total`;
  return { code: "parent-not-found", source: thread.source, message };
}

const childNotFound = (source: Source, child: string, usage = "its usage is"): Finding => ({
  code: "child-not-found",
  source,
  message: `the rollout of ${child} was not found; ${usage} left out`,
});

/** A subagent's task name comes from the conversation, so only an id may stand in a finding. */
export const subagentNotFound = ({ address, source }: AgentAddress & { source: Source }): Finding =>
  childNotFound(source, timeInId(address) === null ? "a subagent" : `subagent ${shortId(address)}`);

export function reviewerNotFound({ source, index, delegateTokens }: Turn): Finding {
  const usage = delegateTokens === null ? undefined : `its ${grouped(delegateTokens)} tokens are`;
  return childNotFound(source, `the reviewer of turn ${index}`, usage);
}
