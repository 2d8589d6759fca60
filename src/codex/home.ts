import fs from "node:fs";
import path from "node:path";
import { fileChunks } from "../files/bytes.ts";
import { statOf } from "../files/disk.ts";
import { fileError, InspectError } from "../support/errors.ts";
import { asTime } from "./json.ts";

export const ROLLOUT_FOLDERS = ["sessions", "archived_sessions"];
const MAY_BE_ROLLOUT = /(?:^|[\\/])rollout-[^\\/]*$|\.(?:jsonl|ndjson)(?:\.(?:zst|gz))?$/i;
const NEVER_SEARCHED = new Set(["node_modules", ".git"]);

export const daemonSocket = (home: string): string => path.join(home, "app-server-control", "app-server-control.sock");

/** Where to look for rollouts: a folder, and whether below it too. */
export interface SearchPlace {
  folder: string;
  deep: boolean;
}

type OnError = (path: string, error: unknown) => void;

/** Lists each folder once, however many names and links lead to it. */
export class Listing {
  private readonly visited = new Set<string>();
  private found: string[] = [];
  /** Links to folders wait until last, so that a file is known by its plain path if it has one. */
  private readonly links: string[] = [];
  private inHome = false;

  constructor(private readonly onError: OnError) {}

  /** In a Codex home, only the folders that Codex keeps rollouts in are searched. */
  rolloutsIn({ folder, deep }: SearchPlace): string[] {
    const ofHome = deep ? rolloutFoldersOf(folder) : [];
    this.inHome = ofHome.length > 0;
    this.found = [];
    for (const root of this.inHome ? ofHome : [folder]) this.list(root, deep);
    for (let link = this.links.shift(); link; link = this.links.shift()) this.list(link, deep);
    return this.found.sort();
  }

  private list(folder: string, deep: boolean, knownRealPath?: string): void {
    let entries: fs.Dirent[];
    let real: string;
    try {
      real = knownRealPath ?? fs.realpathSync.native(folder);
      if (this.visited.has(real)) return;
      this.visited.add(real);
      entries = fs.readdirSync(folder, { withFileTypes: true });
    } catch (error) {
      this.onError(folder, fileError("read", folder, error));
      return;
    }
    const prefix = path.join(folder, "x").slice(0, -1);
    for (const entry of entries) {
      const file = prefix + entry.name;
      const target = entry.isSymbolicLink() ? statOf(file) : entry;
      if (!target?.isDirectory()) this.addFile(file, target);
      else if (!deep || NEVER_SEARCHED.has(entry.name)) continue;
      else if (target === entry) this.list(file, deep, path.join(real, entry.name));
      else if (!leadsUp(file, real)) this.links.push(file);
    }
  }

  /** `target` is undefined for a link that leads nowhere. */
  private addFile(file: string, target: fs.Dirent | fs.Stats | undefined): void {
    const mayBeRollout = MAY_BE_ROLLOUT.test(file);
    if (target?.isFile()) {
      if (mayBeRollout) this.found.push(file);
    } else if (mayBeRollout || (!target && this.inHome)) {
      // Opening a FIFO would wait for ever. A broken link in a home may be a year's folder on a disk that is not mounted.
      const reason = target ? "it is a pipe or a device" : "it is a link that leads nowhere";
      this.onError(file, new InspectError(`cannot read ${file}: ${reason}`));
    }
  }
}

/** A link to a folder above it is a loop, and to follow it would search all that lies around the user's folder. */
const leadsUp = (link: string, realFolder: string): boolean =>
  path.join(realFolder, path.sep).startsWith(path.join(fs.realpathSync.native(link), path.sep));

/** The folders in which Codex keeps rollouts, if this is a Codex home. One that is a broken link counts. */
export const rolloutFoldersOf = (home: string): string[] =>
  ROLLOUT_FOLDERS.map((name) => path.join(home, name)).filter(
    (folder) => statOf(folder)?.isDirectory() ?? statOf(folder, fs.lstatSync),
  );

const TAIL_BYTES = 4096;
const LONGEST_TAIL_BYTES = 256 * 2 ** 20;
const LINE_START = /\n\{"timestamp":"([^"]+)"/g;

/** The time on the last line of a plain rollout, or 0. It reads the file from its end, and no further than that line. */
export function lastRecordAt(file: string, size: number): number {
  for (let length = TAIL_BYTES; ; length *= 16) {
    const start = Math.max(0, size - length);
    let tail = start === 0 ? "\n" : "";
    for (const chunk of fileChunks(file, { start })) tail += chunk.toString("latin1");
    const time = asTime([...tail.matchAll(LINE_START)].at(-1)?.[1]);
    if (time !== null || /\n./.test(tail) || start === 0 || length >= LONGEST_TAIL_BYTES) return time ?? 0;
  }
}

export const listRollouts = (place: SearchPlace, onError: OnError): string[] => new Listing(onError).rolloutsIn(place);

const PLACE_IN_HOME = /[\\/](?:sessions[\\/]\d{4}[\\/]\d\d[\\/]\d\d|archived_sessions)$/;

/** The Codex home that a file lies in, or else the file's own folder. */
export function placeAround(file: string): SearchPlace {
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
