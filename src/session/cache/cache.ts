import path from "node:path";
import { fileURLToPath } from "node:url";
import type { Catalog, Listed } from "../../codex/files/catalog.ts";
import { statOf } from "../../codex/files/home.ts";
import { VERSION } from "../../support/package.ts";
import type { Folders } from "../locate.ts";
import { CatalogRelatives, type Question } from "../relatives.ts";
import type { Digested } from "../survey/digests.ts";
import { cacheFile, readCacheFile, writeCacheFile } from "./file.ts";
import { isAtRest, stampOf } from "./stamp.ts";

interface Contents {
  /** By path. */
  headers: Map<string, { stamp: string; header: Listed | null }>;
  /** By the id of the thread that reading started from. `answers` are those that its questions had. */
  families: Map<string, { answers: string; digested: Digested }>;
}

/** Any new build may count differently, so the program's own file is stamped like a rollout. */
function buildKey(): string {
  const program = statOf(fileURLToPath(import.meta.url));
  return `${VERSION} ${process.version} ${program && stampOf(program)}`;
}

/**
 * The headers and digests of one list of folders. A family stays valid while every question that reading it asked has the
 * same answer: which files a thread has, unchanged, which children name it, whether its parent is there.
 */
export class FamilyCache {
  private readonly file: string;
  private readonly key: string;
  private readonly catalog: Catalog;
  private readonly relatives: CatalogRelatives;
  private readonly contents: Contents;
  private readonly beganAt = Date.now();
  private readonly stamps = new Map<string, string | null>();
  private readonly checked = new Set<string>();
  private hasChanged = false;

  /** Must be made before the catalog has looked at any file. It gives the catalog the headers that still hold. */
  constructor(cacheFolder: string, { folders, catalog }: Folders) {
    // Findings name files as the user did, so `.` and its full path are two lists.
    const name = JSON.stringify(folders.map((folder) => [folder, path.resolve(folder)]));
    this.file = cacheFile(cacheFolder, name);
    this.key = `${buildKey()} ${name}`;
    this.catalog = catalog;
    this.relatives = new CatalogRelatives(catalog);
    const stored = readCacheFile(this.file, this.key) as Contents | undefined;
    this.contents = stored ?? { headers: new Map(), families: new Map() };
    // Every file is stamped before any is read, so that one that grows meanwhile is read again next time.
    for (const file of catalog.paths) {
      const stats = catalog.statOf(file);
      this.stamps.set(file, stats && isAtRest(stats, this.beganAt) ? stampOf(stats) : null);
    }
    for (const [file, { stamp, header }] of this.contents.headers)
      if (stamp === this.stamps.get(file)) catalog.known.set(file, header);
  }

  async get(threadId: string): Promise<Digested | undefined> {
    const { families } = this.contents;
    const known = families.get(threadId);
    if (!known || this.checked.has(threadId)) return known?.digested;
    this.checked.add(threadId);
    if (known.answers === (await this.answersTo(known.digested.questions))) return known.digested;
    families.delete(threadId);
    return undefined;
  }

  /** A family with a file that could not be read is not kept, since the fault may pass with no change to the file. */
  async set(threadId: string, digested: Digested): Promise<void> {
    const answers = await this.answersTo(digested.questions);
    if (answers === null || digested.findings.length > 0) return;
    this.contents.families.set(threadId, { answers, digested });
    this.hasChanged = true;
  }

  /** Writes what is new, and drops what is of files that are gone. What this run did not look at stays. */
  save(): void {
    const { headers, families } = this.contents;
    const sizeBefore = headers.size;
    for (const [file, { stamp }] of headers) if (stamp !== this.stamps.get(file)) headers.delete(file);
    this.hasChanged ||= headers.size < sizeBefore;
    for (const [file, header] of this.catalog.headers) {
      const stamp = this.stamps.get(file);
      if (!stamp || headers.has(file)) continue;
      headers.set(file, { stamp, header });
      this.hasChanged = true;
    }
    if (!this.hasChanged) return;
    for (const [id, { digested }] of families)
      if (!digested.threads.every(({ file }) => headers.has(file))) families.delete(id);
    writeCacheFile(this.file, this.key, this.contents);
  }

  /** Null if a file that they depend on has only just changed. */
  private async answersTo(questions: readonly Question[]): Promise<string | null> {
    let answers = "";
    for (const [method, id = ""] of questions) {
      const answer = await this.relatives[method](id);
      if (typeof answer === "boolean") answers += answer;
      else {
        const stamps = answer.map((file) => this.stamps.get(file.path) && `${file.path} ${this.stamps.get(file.path)}`);
        if (!stamps.every(Boolean)) return null;
        answers += stamps.sort().join("\0");
      }
      answers += "\n";
    }
    this.relatives.takeQuestions();
    return answers;
  }
}
