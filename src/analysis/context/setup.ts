import { SKILL_PARTS } from "../../model/history.ts";
import type { ContextItem } from "./items/held.ts";

/** A part of what Codex is set up with, which the user can switch off or shorten as a whole. */
export interface SetupShare {
  /** Our own word for it, such as `skills`, `AGENTS.md` or `MCP server`. */
  part: string;
  server: string | null;
}

export const BASE_INSTRUCTIONS = "base instructions and tool definitions";

/** The model loads a skill by reading this file. */
const SKILL_FILE = /(?:^|[\\/])SKILL\.md$/;

/** Null for an item of the conversation itself. An MCP server has its tools' definitions, its calls and their outputs. */
export function setupOf({ category, name, server, call, source }: ContextItem): SetupShare | null {
  if (server !== null) return { part: "MCP server", server };
  const readsSkill = category === "tool-output" && SKILL_FILE.test(call?.file ?? "");
  if (readsSkill || name === SKILL_PARTS.list || name === SKILL_PARTS.one) return { part: "skills", server };
  if (category !== "instructions" && category !== "environment") return null;
  return { part: !source || name === "tool definitions" ? BASE_INSTRUCTIONS : (name ?? "other instructions"), server };
}

export const setupName = ({ part, server }: SetupShare): string => (server === null ? part : `${part} ${server}`);
