import path from "node:path";
import { idsInName, isCompressed, listRollouts } from "../../codex/home.ts";
import { statOf } from "../../files/disk.ts";
import { groupBy, maxBy } from "../../support/collections.ts";

export interface SeenFile {
  threadId: string;
  /** The same for every copy of a rollout: archiving moves a file, and compression adds to its ending. */
  name: string;
  path: string;
  size: number;
  inode: number;
  modifiedAt: number;
}

function look(file: string): SeenFile[] {
  const threadId = idsInName(file)?.threadId;
  const stats = threadId ? statOf(file) : undefined;
  if (!threadId || !stats?.isFile()) return [];
  const name = path.basename(file).replace(/\.(?:zst|gz)$/, "");
  return [{ threadId, name, path: file, size: stats.size, inode: stats.ino, modifiedAt: stats.mtimeMs }];
}

/** One copy of each rollout, oldest rollout first. Codex writes only to a plain file, and the longest is the newest. */
function withoutCopies(files: readonly SeenFile[]): SeenFile[] {
  const rank = (file: SeenFile) => (isCompressed(file.path) ? -1 : file.size);
  return [...groupBy(files, ({ name }) => name).values()]
    .map((copies) => maxBy(copies, rank) ?? copies[0])
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}

const stampOf = (files: readonly SeenFile[]): string =>
  files.map(({ size, modifiedAt }) => `${size}@${modifiedAt}`).join(" ");

/** The rollout files of a Codex home, by thread, as they were when last looked at. */
export class HomeFiles {
  private threads = new Map<string, SeenFile[]>();
  private earlier = this.threads;

  constructor(
    private readonly home: string,
    private readonly onError: (error: unknown) => void,
  ) {}

  of(threadId: string): SeenFile[] {
    return this.threads.get(threadId) ?? [];
  }

  /** As they stood before the last sweep. */
  before(threadId: string): SeenFile[] {
    return this.earlier.get(threadId) ?? [];
  }

  /** A text that changes whenever the thread's files do, but not when they are only moved. */
  stamp(threadId: string): string {
    return stampOf(this.of(threadId));
  }

  /** Looks at every file. Gives the threads that are new or have changed. */
  sweep(): string[] {
    this.earlier = this.threads;
    const files = listRollouts({ folder: this.home, deep: true }, (_, error) => this.onError(error)).flatMap(look);
    this.threads = new Map();
    for (const [threadId, copies] of groupBy(files, (file) => file.threadId))
      this.threads.set(threadId, withoutCopies(copies));
    return [...this.threads.keys()].filter((id) => this.stamp(id) !== stampOf(this.before(id)));
  }

  /** Looks only at these threads' known files. One that has moved is left for the next sweep to find. */
  check(threadIds: Iterable<string>): string[] {
    return [...threadIds].filter((id) => {
      const known = this.of(id);
      const files = known.flatMap((file) => look(file.path));
      if (files.length < known.length || stampOf(files) === stampOf(known)) return false;
      this.threads.set(id, files);
      return true;
    });
  }

  /** Makes the next sweep report the thread as changed. */
  forget(threadId: string): void {
    this.threads.delete(threadId);
  }
}
