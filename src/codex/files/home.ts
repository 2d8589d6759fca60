import fs from "node:fs";
import path from "node:path";
import { fileError } from "../../support/errors.ts";

const ROLLOUT_FOLDERS = ["sessions", "archived_sessions"];
const MAY_BE_ROLLOUT = /^rollout-|\.(?:jsonl|ndjson)(?:\.(?:zst|gz))?$/i;
const NEVER_SEARCHED = new Set(["node_modules", ".git"]);

export const daemonSocket = (home: string): string => path.join(home, "app-server-control", "app-server-control.sock");

export function statOf(file: string): fs.Stats | undefined {
  try {
    return fs.statSync(file);
  } catch {
    return undefined;
  }
}

function list(folder: string, deep: boolean, found: string[], onError: (path: string, error: unknown) => void): void {
  let entries: fs.Dirent[];
  try {
    entries = fs.readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    onError(folder, fileError("read", folder, error));
    return;
  }
  const prefix = path.join(folder, "x").slice(0, -1);
  for (const entry of entries) {
    if (entry.isDirectory()) {
      if (deep && !NEVER_SEARCHED.has(entry.name)) list(prefix + entry.name, deep, found, onError);
    } else if (MAY_BE_ROLLOUT.test(entry.name) && (entry.isFile() || entry.isSymbolicLink())) {
      found.push(prefix + entry.name);
    }
  }
}

/** Where to look for rollouts: a folder, and whether below it too. */
export interface Scope {
  folder: string;
  deep: boolean;
}

/** In a Codex home, only the folders that Codex keeps rollouts in are searched. */
export function listRollouts({ folder, deep }: Scope, onError: (path: string, error: unknown) => void): string[] {
  const inHome = deep
    ? ROLLOUT_FOLDERS.map((name) => path.join(folder, name)).filter((sub) => statOf(sub)?.isDirectory())
    : [];
  const found: string[] = [];
  for (const root of inHome.length > 0 ? inHome : [folder]) list(root, deep, found, onError);
  return found.sort();
}

const PLACE_IN_HOME = /[\\/](?:sessions[\\/]\d{4}[\\/]\d\d[\\/]\d\d|archived_sessions)$/;

/** The Codex home that a file lies in, or else the file's own folder. */
export function scopeAround(file: string): Scope {
  const folder = path.dirname(file);
  const place = PLACE_IN_HOME.exec(path.resolve(folder))?.[0];
  if (!place) return { folder, deep: false };
  return { folder: path.join(folder, ...place.slice(1).split(/[\\/]/).fill("..")), deep: true };
}

const NAME = /^rollout-\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-([^_.]+)(?:_([^_.]+))?\.jsonl/;

/** A reverted thread goes on in a second file, named `<thread>_<rollout>`. */
export function idsInName(file: string): { threadId: string; rolloutId: string } | null {
  const [, threadId, rolloutId] = NAME.exec(path.basename(file)) ?? [];
  return threadId ? { threadId, rolloutId: rolloutId ?? threadId } : null;
}

export const isCompressed = (file: string): boolean => /\.(?:zst|gz)$/i.test(file);

export const isNamedAsRollout = (file: string): boolean =>
  /^rollout-.*\.jsonl(?:\.(?:zst|gz))?$/.test(path.basename(file));
