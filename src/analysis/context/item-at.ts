import type { Source } from "../../model/source.ts";
import type { Thread } from "../../model/thread.ts";
import { requestsOf } from "../../model/totals.ts";

/** The item on a line: its turn, the request that wrote it, and for a tool's output the request that called the tool. */
export function itemAt(thread: Thread, { file, line }: Source) {
  const item = thread.history.find(
    (one) => one.kind === "item" && one.source.line === line && one.source.file === file,
  );
  if (item?.kind !== "item") return null;
  const { turn, writtenBy, call } = item;
  const requests = requestsOf([...(thread.inheritance?.turns ?? []), ...thread.turns]);
  return { turn, writtenBy, calledBy: (call && requests.find(({ toolCalls }) => toolCalls.includes(call))) ?? null };
}
