// Follows a thread's items into and out of the context, as `inspect context` does, and keeps what a replay needs of them.
import { type ItemSize, SKILL_PARTS } from "../../model/history.ts";
import type { Request } from "../../model/request.ts";
import type { Thread } from "../../model/thread.ts";
import { attribute } from "../context/attribution.ts";
import type { ContextItem } from "../context/items/held.ts";
import { BYTES_IN_TOKEN, isOutput, type Part, type PartKind } from "./work.ts";

/** The tools that cut their own output before Codex stores it. */
const COMMAND_TOOLS = ["exec_command", "write_stdin", "shell", "shell_command", "local_shell"];

/** By default Codex sends at most 12,000 tokens of an output, whatever the rollout holds. */
const MOST_SENT_BYTES = 12_000 * BYTES_IN_TOKEN;

/** An output that came to less than this share of its guessed tokens had been cut by a limit that was in force. */
const CUT_SHARE = 0.8;

/** Codex's lines before an output vary by some bytes. A short output, such as that of a poll, is often alike by chance. */
const SAME_TEXT = { withinBytes: 8, leastBytes: 500 };

type Described = Pick<ContextItem, "call" | "label">;

function kindOf({ category, name }: ItemSize, { call }: Described): PartKind {
  if (name === "AGENTS.md") return "agents-md";
  if (name === SKILL_PARTS.list) return "skills";
  if (category === "instructions" || category === "environment") return "instructions";
  if (category === "user") return "prompt";
  // A tool search answers with definitions, which Codex does not cut.
  if (category !== "tool-output" || !call || call.name === "tool_search") return "other";
  return call.server === null && COMMAND_TOOLS.includes(call.name) ? "command-output" : "tool-output";
}

export function partOf(size: ItemSize, item: Described, tokens: number): Part {
  const part = { kind: kindOf(size, item), tokens, bytes: size.bytes, repeated: false };
  if (!isOutput(part)) return part;
  const sentShare = tokens < CUT_SHARE * size.weight ? tokens / size.weight : 1;
  part.bytes = Math.min(MOST_SENT_BYTES, Math.round(size.bytes * sentShare));
  return part;
}

/** How the context changed on its way to one request. */
export interface Arrival {
  added: Part[];
  dropped: { part: Part; enteredIn: Arrival }[];
  /** The tokens of the tools and base instructions that entered as items, as they do on newer models. */
  baseItems: number;
  /** The tokens of outputs of a command or file that the thread had read before. */
  readAgain: number;
}

export interface Arrivals {
  /** For each recorded request that carried the context. */
  byRequest: Map<Request, Arrival>;
  /** What the first request held that no line does: tools and base instructions, or else all that a fork refers to. */
  unseen: { tokens: number; isInherited: boolean };
}

const newArrival = (): Arrival => ({ added: [], dropped: [], baseItems: 0, readAgain: 0 });

export function arrivalsOf(thread: Thread<"history" | "items">): Arrivals {
  const installs = new Set(thread.history.flatMap((entry) => (entry.kind === "install" ? [entry.source] : [])));
  const { byRequest, unseen }: Arrivals = { byRequest: new Map(), unseen: { tokens: 0, isInherited: false } };
  const inContext = new Map<ContextItem, { part: Part; enteredIn: Arrival }>();
  /** By the file or the command. */
  const lastRead = new Map<string, { item: ContextItem; bytes: number }>();
  let next = newArrival();
  let followsTools = false;

  function noteReading(item: ContextItem, part: Part, { bytes }: ItemSize): void {
    const what = item.call?.file ?? item.label;
    if (what === null) return;
    const last = lastRead.get(what);
    lastRead.set(what, { item, bytes });
    if (!last) return;
    next.readAgain += part.tokens;
    const isSame = last.item.label === item.label && Math.abs(last.bytes - bytes) <= SAME_TEXT.withinBytes;
    part.repeated = isSame && bytes >= SAME_TEXT.leastBytes && inContext.has(last.item);
  }

  attribute(thread, {
    isCharged: () => true,
    watched: new Set(),
    entered(item, size) {
      if (item.source === null && size.category !== "unattributed") {
        Object.assign(unseen, { tokens: item.tokens, isInherited: size.category === "inherited" });
        return;
      }
      const isTools = size.name === "tool definitions";
      const isBase = isTools || (followsTools && size.category === "instructions" && size.name === null);
      followsTools = isTools;
      const part = partOf(size, item, item.tokens);
      if (isBase) part.kind = "other";
      if (isBase) next.baseItems += item.tokens;
      if (part.kind === "prompt" && item.source && installs.has(item.source)) part.kind = "kept-prompt";
      if (isOutput(part)) noteReading(item, part, size);
      if (part.kind !== "other") next.added.push(part);
      inContext.set(item, { part, enteredIn: next });
    },
    left(item) {
      const entry = inContext.get(item);
      inContext.delete(item);
      // A fork's copy of its parent's history can lose items before the fork's first request.
      if (entry?.enteredIn === next) entry.part.tokens = 0;
      else if (entry) next.dropped.push(entry);
    },
    sampled({ request, only }) {
      if (only) return;
      byRequest.set(request, next);
      next = newArrival();
    },
  });
  return { byRequest, unseen };
}
