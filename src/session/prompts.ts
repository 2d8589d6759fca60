// Prompts are looked up in the files when they are needed. The model keeps only their starts, and the cache nothing of them.
import { fileChunks } from "../codex/files/bytes.ts";
import { RolloutReader } from "../codex/rollout/reader.ts";
import { type ReadOptions, USAGE_ONLY } from "../model/needs.ts";
import type { Source } from "../model/source.ts";
import { InspectError } from "../support/errors.ts";

/** Where a thread's own prompts are: in its files, from its first own turn on. */
export interface PromptPlaces {
  files: readonly string[];
  firstTurn: Source | null;
}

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
