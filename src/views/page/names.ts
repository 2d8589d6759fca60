// What the page calls threads, files, tools and items. Without `--content`, no name may come from the conversation.
import type { ContextItem } from "../../analysis/context/items/held.ts";
import { agentLabel, isChild } from "../../model/family.ts";
import type { CallKind } from "../../model/history.ts";
import type { Session } from "../../model/session.ts";
import type { Thread } from "../../model/thread.ts";
import { toolLabel } from "../../model/tool-call.ts";
import { entryOf } from "../../support/collections.ts";
import { shortId } from "../../support/words.ts";
import { itemLabel } from "../context/categories.ts";

export const threadName = (thread: Thread): string =>
  `${shortId(thread.id)}${thread.relation === "root" ? "" : ` (${agentLabel(thread)})`}`;

/** What follows "turn 2 of". Null for the first thread of a lone session, which needs no name. */
export function threadLabels(threads: readonly Thread[]): (string | null)[] {
  const isOneFamily = threads.slice(1).every(isChild);
  return threads.map((thread, index) => {
    if (index === 0 && isOneFamily) return null;
    const { relation, agentName, id } = thread;
    if (!isChild(thread)) return shortId(id);
    return relation === "subagent" && agentName ? agentLabel(thread) : `${relation} ${shortId(id)}`;
  });
}

export const MAIN_FILE = "the rollout";

/** Gives a function that says what follows "line 12 of" for a file. */
export function fileNamer({ threads, captures, bundles }: Session): (file: string) => string {
  const labels = threadLabels(threads);
  const names = new Map<string, string>();
  for (const [index, { files }] of threads.entries()) {
    const name = labels[index] ?? MAIN_FILE;
    for (const [place, file] of files.entries()) names.set(file, place === 0 ? name : `file ${place + 1} of ${name}`);
  }
  for (const [index, { file }] of captures.entries())
    names.set(file, captures.length > 1 ? `capture ${index + 1}` : "the capture");
  return (file) =>
    names.get(file) ?? (bundles.some(({ folder }) => file.startsWith(folder)) ? "the trace bundle" : "another file");
}

const numberIn = (numbers: Map<string, number>, name: string): number => entryOf(numbers, name, () => numbers.size + 1);

/** The name of an MCP server, of its tools, or of an app's tool says what the user works with, so these are numbered. */
export class PageNames {
  private readonly servers = new Map<string, number>();
  private readonly tools = new Map<string, number>();

  constructor(
    private readonly content: boolean,
    private readonly codexTools: ReadonlySet<string>,
  ) {}

  /** `exec_command` or `MCP server 1/tool 2`, and with `--content` `exec_command npm` or `github/search`. */
  readonly call = (call: CallKind): string => toolLabel(this.shown(call));

  readonly item = (item: ContextItem): string =>
    itemLabel({ ...item, call: item.call && this.shown(item.call) }, this.content);

  private shown(call: CallKind): CallKind {
    if (this.content) return call;
    const { name, server, outcome } = call;
    const isCodexTool = server === null && this.codexTools.has(name);
    return {
      name: isCodexTool ? name : `tool ${numberIn(this.tools, `${server} ${name}`)}`,
      server: server && `MCP server ${numberIn(this.servers, server)}`,
      command: null,
      otherCommands: [],
      file: null,
      outcome,
    };
  }
}
