import type { Header } from "../../model/events.ts";
import type { Relation } from "../../model/thread.ts";
import { asNumber, asObject, asString, asTime, type JsonObject } from "../json.ts";

/** The field that makes up nearly all of a header's line. */
export const INSTRUCTIONS = ',"base_instructions":';

function relationOf(subagent: unknown, forkedFromId: string | null): Relation {
  if (subagent === undefined || subagent === null) return forkedFromId ? "fork" : "root";
  if (subagent === "review") return "review";
  return subagent === "guardian" || asObject(subagent).other === "guardian" ? "guardian" : "subagent";
}

/** The key is `id`: a child's `session_id` is its root's. */
export function decodeHeader(meta: JsonObject, { bare }: { bare: boolean }): Header | null {
  const id = asString(meta.id);
  if (!id) return null;
  const { subagent } = asObject(meta.source);
  const spawn = asObject(asObject(subagent).thread_spawn);
  const forkedFromId = asString(meta.forked_from_id);
  const agentPath = asString(meta.agent_path ?? spawn.agent_path);
  const base = asObject(meta.history_base);
  const baseId = asString(base.thread_id);
  return {
    id,
    parentId: asString(meta.parent_thread_id ?? spawn.parent_thread_id) ?? forkedFromId,
    relation: relationOf(subagent, forkedFromId),
    createdAt: asTime(meta.timestamp),
    agentName: agentPath?.split("/").at(-1) ?? asString(meta.agent_nickname ?? spawn.agent_nickname),
    agentPath,
    cwd: asString(meta.cwd),
    codexVersion: asString(meta.cli_version),
    forkedFromId,
    base: baseId ? { rolloutId: baseId, endOrdinal: asNumber(base.end_ordinal_exclusive) ?? 0 } : null,
    firstOwnOrdinal: asNumber(meta.subagent_history_start_ordinal),
    bare,
  };
}
