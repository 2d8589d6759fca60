import { Detail, type EventBody, type ReadOptions } from "../../../model/events.ts";
import type { ItemRole } from "../../../model/item-events.ts";
import { entryOf } from "../../../support/collections.ts";
import type { Line } from "../../files/lines.ts";
import { COMPLETED_ITEMS, EVENTS, RECORDS } from "../decode.ts";
import { INSTRUCTIONS } from "../header.ts";
import { AGENT_TOOLS, ITEM_ROLES } from "../items/items.ts";
import { count, field, turnStart, usageRecord } from "./scanned.ts";
import { CALL_NAME, KIND, UNUSUAL } from "./scanner/row.ts";
import { commandEnded, compacted, repeatedSettings, resultPreamble, upTo } from "./shortcuts.ts";

/**
 * The fast path. The scanner tells a line's kind from its first bytes, and where that is all the ledger needs, the
 * line is never decoded. Whatever is not exactly as Codex writes it is parsed in full, and gives the same events.
 */
export type Skimmed = EventBody | "parse" | "skip";

type Rule = Skimmed | ((line: Line) => Skimmed);

/** FNV-1a over the nested type names, as the scanner works it out. */
function kindCode(...names: string[]): number {
  const hash = Buffer.from(names.join("")).reduce((sum, byte) => Math.imul(sum ^ byte, 0x01000193), 0x811c9dc5);
  return hash & 0x3fffffff;
}

const bare = (role: ItemRole): EventBody => ({ kind: "item", role, detail: null });

/** The result of a spawn, which names the new agent, is never longer than this. */
const SPAWN_RESULT_BYTES = 900;

const AGENT_CALLS = new Set([-1, ...AGENT_TOOLS.map((name) => kindCode(name))]);

function itemRule(type: string, role: ItemRole, options: ReadOptions): Rule {
  const { detail, content } = options;
  const event = bare(role);
  if (role === "result" && detail === Detail.tools && !content) return resultPreamble(options);
  if (detail >= (role === "call" || role === "result" ? Detail.tools : Detail.items)) return "parse";
  if (detail !== Detail.turns) return event;
  if (type === "function_call") return (line) => (AGENT_CALLS.has(field(line, CALL_NAME)) ? "parse" : event);
  if (type === "function_call_output") return ({ start, end }) => (end - start < SPAWN_RESULT_BYTES ? "parse" : event);
  return event;
}

function rulesFor(options: ReadOptions): Map<number, Rule> {
  const { detail, content } = options;
  const parsed = (decoders: Record<string, { from: Detail }>, ...outer: string[]) =>
    Object.entries(decoders).map(([type, { from }]): [number, Rule] => [
      kindCode(...outer, type),
      detail >= from ? "parse" : "skip",
    ]);
  const items = Object.entries(ITEM_ROLES).map(([type, role]): [number, Rule] => [
    kindCode("response_item", type),
    itemRule(type, role, options),
  ]);
  return new Map<number, Rule>([
    [UNUSUAL, "parse"],
    ...parsed(RECORDS),
    ...parsed(EVENTS, "event_msg"),
    ...parsed(COMPLETED_ITEMS, "event_msg", "item_completed"),
    ...items,
    [kindCode("session_meta"), upTo(INSTRUCTIONS, "source", ['history_base":', '_start_ordinal":'], options)],
    [kindCode("event_msg", "task_complete"), upTo(',"last_agent_message":', "turn_id", [',"error":'], options)],
    [kindCode("turn_context"), repeatedSettings(options)],
    [kindCode("event_msg", "thread_settings_applied"), repeatedSettings(options)],
    [kindCode("compacted"), detail >= Detail.items ? "parse" : compacted],
    [kindCode("event_msg", "exec_command_end"), detail >= Detail.tools ? commandEnded : "skip"],
    [kindCode("event_msg", "token_count"), count],
    [kindCode("token_usage_record"), usageRecord],
    [kindCode("event_msg", "task_started"), turnStart],
    [kindCode("event_msg", "agent_reasoning"), { kind: "progress" }],
    // The scanner finds the one message that matters unusual.
    [kindCode("event_msg", "agent_message"), "skip"],
    [kindCode("response_item", "message"), detail >= Detail.items ? "parse" : bare("input")],
    [kindCode("response_item", "message", "assistant"), detail >= Detail.items || content ? "parse" : bare("answer")],
  ]);
}

const madeRules = new Map<string, Map<number, Rule>>();

export class Skimmer {
  private readonly rules: Map<number, Rule>;

  constructor(options: ReadOptions) {
    this.rules = entryOf(madeRules, `${options.detail} ${options.content}`, () => rulesFor(options));
  }

  skim(line: Line): Skimmed {
    const rule = this.rules.get(field(line, KIND)) ?? "skip";
    return typeof rule === "function" ? rule(line) : rule;
  }
}
