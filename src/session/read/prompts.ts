// Prompts are looked up in the files when they are needed. The model keeps only their starts, and the cache nothing of them.

import { readTitles } from "../../codex/json-lines.ts";
import { RolloutReader } from "../../codex/rollout/reader.ts";
import { fileChunks } from "../../files/bytes.ts";
import { type ReadOptions, USAGE_ONLY } from "../../model/needs.ts";
import type { Source } from "../../model/source.ts";
import type { Identity, Thread } from "../../model/thread.ts";
import { InspectError } from "../../support/errors.ts";

/** Where a thread's own prompts are: in its files, from its first own turn on. */
export interface PromptPlaces {
  files: readonly string[];
  firstTurn: Source | null;
}

export const promptPlacesOf = ({ files, turns }: Thread): PromptPlaces => ({
  files,
  firstTurn: turns[0]?.source ?? null,
});

/** A title is found in the first lines, so a file is read in small steps. */
const STEP_BYTES = 64 * 1024;

async function findPrompt(
  { files, firstTurn }: PromptPlaces,
  options: ReadOptions,
  matches: (text: string) => boolean,
): Promise<string | null> {
  if (!firstTurn) return null;
  let found: string | null = null;
  for (const file of files.slice(files.indexOf(firstTurn.file))) {
    const reader = new RolloutReader(file, options, {
      accept(event, line) {
        const isOwn = file !== firstTurn.file || line >= firstTurn.line;
        const prompt = event.kind === "item" ? event.prompt : event.kind === "prompt" && event;
        if (!prompt || found !== null || !isOwn || !matches(prompt.text)) return;
        found = prompt.text;
        reader.stop();
      },
    });
    await reader.read(fileChunks(file, { chunkBytes: STEP_BYTES }));
    if (found !== null) break;
  }
  return found;
}

/** The start of a thread's first prompt. A title is not worth an error, if Codex has just moved the file. */
export const firstPromptOf = (thread: PromptPlaces): Promise<string | null> =>
  findPrompt(thread, USAGE_ONLY, (text) => text !== "").catch((error) =>
    error instanceof InspectError ? null : Promise.reject(error),
  );

/** Whether one of the threads' own prompts or steering messages holds a text, in any case. */
export async function anyPromptHolds(threads: readonly PromptPlaces[], text: string): Promise<boolean> {
  const wanted = text.toLowerCase();
  const holds = (prompt: string) => prompt.toLowerCase().includes(wanted);
  for (const thread of threads)
    if ((await findPrompt(thread, { ...USAGE_ONLY, wholePrompts: true }, holds)) !== null) return true;
  return false;
}

/** What to call some threads, by id: the name that the user gave, or else the start of the first prompt. */
export async function titlesOf(
  threads: readonly (PromptPlaces & Pick<Identity, "id" | "relation">)[],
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
