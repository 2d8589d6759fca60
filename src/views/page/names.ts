// What the page calls tools and items. Without `--content`, no name may come from the conversation.
import type { ContextItem } from "../../analysis/context/attribution.ts";
import type { CallKind } from "../../model/history.ts";
import { toolLabel } from "../../model/tool-call.ts";
import { entryOf } from "../../support/collections.ts";
import { itemLabel } from "../context/categories.ts";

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

  shown(call: CallKind): CallKind {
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
