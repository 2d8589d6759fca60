import { digestOf, type ThreadDigest } from "../../analysis/sessions/digest.ts";
import type { Catalog } from "../../codex/files/catalog.ts";
import { FamilyReader, type Gathered } from "../family.ts";
import type { Question } from "../relatives.ts";
import { USAGE_ONLY } from "../threads.ts";

/** A family's digests, and what reading it asked about the folder. */
export interface Digested extends Gathered<ThreadDigest> {
  questions: Question[];
}

export function digesterOf(catalog: Catalog, onBytes?: (bytes: number) => void) {
  const reader = new FamilyReader(catalog, USAGE_ONLY, onBytes && { expect() {}, advance: onBytes });
  return async (threadId: string): Promise<Digested> => {
    const { threads, findings } = await reader.read(threadId);
    return { threads: threads.map(digestOf), findings, questions: reader.relatives.takeQuestions() };
  };
}
