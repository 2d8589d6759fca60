import type { Catalog, Listed } from "../../codex/catalog.ts";
import { timeInId } from "../../model/source.ts";

/** All that reading a family may ask about the files around it. */
const QUESTIONS = {
  filesOf: (catalog, threadId) => catalog.filesOf(threadId),
  /** The files of all threads that name this parent: its forks and its children. */
  async startedFrom(catalog, parentId) {
    await catalog.readMadeBetween(timeInId(parentId) ?? 0, Number.POSITIVE_INFINITY);
    return catalog.startedFrom(parentId);
  },
  /** Of the files whose headers have been read, those of a thread's subagents, reviews and guardians. */
  childrenOf: (catalog, parentId) => catalog.childrenOf(parentId),
  /** Of the files whose headers have been read, those of children that name no parent. */
  orphans: (catalog) => catalog.startedFrom(null),
} satisfies Record<string, (catalog: Catalog, id: string) => readonly Listed[] | Promise<readonly Listed[]>>;

/** A question, and the paths that answered it. For `has`, only whether there are any matters. */
export type Answer = readonly [question: keyof typeof QUESTIONS | "has", id: string, paths: readonly string[]];

/** What a family's reading rests on. The cache keeps a result for as long as the answers stay the same. */
export interface Grounds {
  answers: Answer[];
  /** A file could not be read, which may pass with no change to it. */
  hadFault: boolean;
}

export interface Relatives {
  ask(question: Answer[0], id?: string): Promise<readonly Listed[]>;
  /** Says that one of their files could not be read. */
  noteFault(): void;
}

/** Answers from a catalog, and notes each answer. */
export class CatalogRelatives implements Relatives {
  private grounds: Grounds = { answers: [], hadFault: false };

  constructor(private readonly catalog: Catalog) {}

  async ask(question: Answer[0], id = ""): Promise<readonly Listed[]> {
    const files =
      question === "has"
        ? (await this.catalog.filesOf(id)).filter(({ identity }) => identity !== null)
        : await QUESTIONS[question](this.catalog, id);
    this.grounds.answers.push([question, id, files.map(({ path }) => path)]);
    return files;
  }

  noteFault(): void {
    this.grounds.hadFault = true;
  }

  /** Those since the last call. */
  takeGrounds(): Grounds {
    const { grounds } = this;
    this.grounds = { answers: [], hadFault: false };
    return grounds;
  }
}

/** For a stream, which lies in no folder. */
export const NO_RELATIVES: Relatives = { ask: async () => [], noteFault() {} };
