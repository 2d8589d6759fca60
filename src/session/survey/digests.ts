import { digestOf, type ThreadDigest } from "../../analysis/sessions/digest.ts";
import type { Catalog } from "../../codex/files/catalog.ts";
import { FamilyReader, type Gathered } from "../family.ts";
import type { Question } from "../relatives.ts";
import { type Progress, USAGE_ONLY } from "../threads.ts";

/** A family's digests, and what reading it asked about the folder. */
export interface Digested extends Gathered<ThreadDigest> {
  questions: Question[];
}

export type Digester = (threadId: string) => Promise<Digested>;

export function digesterOf(catalog: Catalog, progress?: Progress): Digester {
  const reader = new FamilyReader(catalog, USAGE_ONLY, progress);
  return async (threadId) => {
    const { threads, findings } = await reader.read(threadId);
    return { threads: threads.map(digestOf), findings, questions: reader.relatives.takeQuestions() };
  };
}

/** The families to digest, in a form that can be handed to worker threads. */
export interface Job {
  /** The largest first, so that all finish at about the same time. */
  threadIds: string[];
  /** Shared between the workers: the next family to take, and the kibibytes read so far. */
  counters: Int32Array;
}

const NEXT_FAMILY = 0;
export const KIBIBYTES_READ = 1;

/** Takes families until none is left. The main thread and every worker run this same loop. */
export async function runJob(
  { threadIds, counters }: Job,
  catalog: Catalog,
  onRead: () => void = () => {},
): Promise<Map<string, Digested>> {
  const digest = digesterOf(catalog, {
    expect() {},
    advance(bytes) {
      Atomics.add(counters, KIBIBYTES_READ, bytes >> 10);
      onRead();
    },
  });
  const digested = new Map<string, Digested>();
  const next = () => threadIds[Atomics.add(counters, NEXT_FAMILY, 1)];
  for (let id = next(); id !== undefined; id = next()) digested.set(id, await digest(id));
  return digested;
}
