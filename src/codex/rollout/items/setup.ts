// A cache holds a request from its first token on, so a change to the instructions or tools at its start loses all of
// it. These are the fields that Codex builds that start from. The date and the folder are not among them, because Codex
// appends a message when those change.
import type { SetupKind } from "../../../model/history.ts";
import type { ItemEvent } from "../../../model/item-events.ts";
import { asObject, type JsonObject } from "../../json.ts";

const TURN_FIELDS: Record<SetupKind, string[]> = {
  instructions: ["base_instructions", "developer_instructions", "user_instructions", "personality"],
  tools: ["disabled_plugin_ids", "multi_agent_version"],
  settings: ["approval_policy", "sandbox_policy", "summary", "final_output_json_schema", "truncation_policy"],
};

/** What a `turn_context` record says of the setup. */
export function decodeTurnSetup(context: JsonObject): ItemEvent {
  const part = (kind: SetupKind, ...more: unknown[]) => ({
    name: `turn ${kind}`,
    kind,
    value: JSON.stringify([TURN_FIELDS[kind].map((field) => context[field]), more]),
  });
  const parts = [part("instructions"), part("tools"), part("settings", asObject(context.collaboration_mode).mode)];
  return { kind: "setup", parts };
}

function kindOfSection(name: string): SetupKind | null {
  if (name.endsWith("tools")) return "tools";
  return /^(?:agents_md|model|personality)$|instructions$|skills$/.test(name) ? "instructions" : null;
}

/** A `world_state` record holds either every section in full, or a patch for those that changed. */
export function decodeWorldState({ full, state }: JsonObject): ItemEvent {
  const parts = Object.entries(asObject(state)).flatMap(([name, section]) => {
    const kind = kindOfSection(name);
    return kind ? [{ name, kind, value: full === true ? JSON.stringify(section) : null }] : [];
  });
  return { kind: "setup", parts };
}
