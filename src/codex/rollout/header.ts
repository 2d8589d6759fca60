import type { EventBody, Header } from "../../model/events.ts";
import type { Origin } from "../../model/origin.ts";
import type { Relation } from "../../model/thread.ts";
import { asNumber, asObject, asString, asTime, type JsonObject } from "../json.ts";
import { traitsOf } from "../version.ts";

/** Codex's built-in providers for a model on the user's own machine. `oss` is what they were called in 2025. */
const LOCAL_PROVIDERS = ["ollama", "lmstudio", "oss"];

/** A remote's address can hold a token, as in `https://user:token@host/repository`. */
const CREDENTIALS = /:\/\/[^/]*@/;

export function providerOf(name: unknown): Pick<Origin, "provider" | "localProvider"> {
  const provider = asString(name);
  return { provider, localProvider: provider !== null && LOCAL_PROVIDERS.includes(provider) };
}

function originOf(meta: JsonObject): Origin {
  const git = asObject(meta.git);
  const { provider, localProvider } = providerOf(meta.model_provider);
  return {
    provider,
    localProvider,
    originator: asString(meta.originator),
    gitBranch: asString(git.branch),
    gitRepository: asString(git.repository_url)?.replace(CREDENTIALS, "://") ?? null,
  };
}

function relationOf({ subagent, internal }: JsonObject, forkedFromId: string | null): Relation {
  if (internal === "guardian") return "guardian";
  if (subagent === undefined || subagent === null) return forkedFromId ? "fork" : "root";
  if (subagent === "review") return "review";
  return subagent === "guardian" || asObject(subagent).other === "guardian" ? "guardian" : "subagent";
}

/** The key is `id`: a child's `session_id` is its root's. */
function decodeHeader(meta: JsonObject, { bare }: { bare: boolean }): Header | null {
  const id = asString(meta.id);
  if (!id) return null;
  const source = asObject(meta.source);
  const spawn = asObject(asObject(source.subagent).thread_spawn);
  const codexVersion = asString(meta.cli_version);
  const forkedFromId = asString(meta.forked_from_id);
  const agentPath = asString(meta.agent_path ?? spawn.agent_path);
  const base = asObject(meta.history_base);
  const baseId = asString(base.thread_id);
  return {
    id,
    parentId: asString(meta.parent_thread_id ?? spawn.parent_thread_id) ?? forkedFromId,
    relation: relationOf(source, forkedFromId),
    createdAt: asTime(meta.timestamp),
    agentName: agentPath?.split("/").at(-1) ?? asString(meta.agent_nickname ?? spawn.agent_nickname),
    agentPath,
    cwd: asString(meta.cwd),
    codexVersion,
    origin: originOf(meta),
    traits: traitsOf(codexVersion),
    forkedFromId,
    base: baseId ? { rolloutId: baseId, endOrdinal: asNumber(base.end_ordinal_exclusive) ?? 0 } : null,
    firstOwnOrdinal: asNumber(meta.subagent_history_start_ordinal),
    bare,
  };
}

export function headerEvent(meta: JsonObject, format: { bare: boolean }): EventBody | null {
  const header = decodeHeader(meta, format);
  return header && { kind: "header", header };
}
