import type { Catalog, Listed } from "../codex/files/catalog.ts";
import { timeInId } from "../model/ids.ts";

/** All that reading a thread may ask about other files. */
export interface Relatives {
  filesOf(threadId: string): Promise<readonly Listed[]>;
  /** Whether a thread has a file whose header can be read. */
  has(threadId: string): Promise<boolean>;
  /** The files of all threads that name this parent: its forks and its children. */
  startedFrom(parentId: string): Promise<readonly Listed[]>;
}

/** For a stream, which lies in no folder. */
export const NO_RELATIVES: Relatives = {
  filesOf: async () => [],
  has: async () => false,
  startedFrom: async () => [],
};

/** A method of `CatalogRelatives`, and the id that it was called with. */
export type Question = readonly ["filesOf" | "has" | "startedFrom" | "childrenOf", string] | readonly ["orphans"];

/** Answers from a catalog, and notes each question: the cache keeps a family while their answers stay the same. */
export class CatalogRelatives implements Relatives {
  private questions: Question[] = [];

  constructor(private readonly catalog: Catalog) {}

  /** The questions since the last call. */
  takeQuestions(): Question[] {
    const { questions } = this;
    this.questions = [];
    return questions;
  }

  filesOf(threadId: string): Promise<readonly Listed[]> {
    this.questions.push(["filesOf", threadId]);
    return this.catalog.filesOf(threadId);
  }

  async has(threadId: string): Promise<boolean> {
    this.questions.push(["has", threadId]);
    return (await this.catalog.filesOf(threadId)).some(({ identity }) => identity !== null);
  }

  async startedFrom(parentId: string): Promise<readonly Listed[]> {
    this.questions.push(["startedFrom", parentId]);
    await this.catalog.readMadeBetween(timeInId(parentId) ?? 0, Number.POSITIVE_INFINITY);
    return this.catalog.startedFrom(parentId);
  }

  /** Of the files whose headers have been read, those of a thread's subagents, reviews and guardians. */
  childrenOf(parentId: string): readonly Listed[] {
    this.questions.push(["childrenOf", parentId]);
    return this.catalog.childrenOf(parentId);
  }

  /** Of the files whose headers have been read, those of children that name no parent. */
  orphans(): readonly Listed[] {
    this.questions.push(["orphans"]);
    return this.catalog.startedFrom(null);
  }
}
