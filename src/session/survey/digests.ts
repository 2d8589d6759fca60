import { digestOf, type ThreadDigest } from "../../analysis/sessions/digest.ts";
import type { Catalog, Listed } from "../../codex/files/catalog.ts";
import { USAGE_ONLY } from "../../model/needs.ts";
import { FamilyReader, type Gathered } from "../family.ts";
import type { Question } from "../relatives.ts";
import type { Progress } from "../threads.ts";

/** A family's digests, and what reading it asked about the folder. */
export interface Digested extends Gathered<ThreadDigest> {
  questions: Question[];
}

async function digestFamily(reader: FamilyReader, threadId: string): Promise<Digested> {
  const { threads, findings } = await reader.read(threadId);
  return { threads: threads.map(digestOf), findings, questions: reader.relatives.takeQuestions() };
}

/** For families whose order is not known beforehand. */
export function digesterOf(catalog: Catalog, onBytes?: (bytes: number) => void) {
  const reader = new FamilyReader(catalog, USAGE_ONLY, onBytes && { expect() {}, advance: onBytes });
  return (threadId: string) => digestFamily(reader, threadId);
}

/** Gives the digests by their root's id. Since the order is known, the files can be scanned ahead. */
export async function digestInTurn(catalog: Catalog, roots: readonly Listed[], progress?: Progress) {
  const reader = new FamilyReader(catalog, USAGE_ONLY, progress);
  const digests = new Map<string, Digested>();
  for (const { threadId } of roots) digests.set(threadId, await digestFamily(reader, threadId));
  return digests;
}
