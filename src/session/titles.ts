import type { ThreadDigest } from "../analysis/sessions/digest.ts";
import { readTitles } from "../codex/files/titles.ts";
import { firstPromptOf } from "./prompts.ts";

/** What to call some threads, by id: the name that the user gave, or else the start of the first prompt. */
export async function titlesOf(
  threads: readonly ThreadDigest[],
  homes: readonly string[],
): Promise<Map<string, string | null>> {
  const titles = new Map<string, string | null>();
  for (const home of homes.toReversed()) for (const [id, name] of await readTitles(home)) titles.set(id, name);
  for (const thread of threads) {
    const { id, relation } = thread;
    if (!titles.has(id))
      titles.set(id, (await firstPromptOf(thread)) ?? (relation === "root" ? null : `(${relation})`));
  }
  return titles;
}
