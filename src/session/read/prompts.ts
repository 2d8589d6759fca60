// Prompts are looked up in the files when they are needed. The model keeps only their starts, and the cache nothing of them.

import { shortened } from "../../analysis/context/items/held.ts";
import { asObject } from "../../codex/json.ts";
import { readTitles } from "../../codex/json-lines.ts";
import { decodeRecord } from "../../codex/rollout/decode.ts";
import { readExcerpt } from "../../codex/rollout/excerpt.ts";
import { RolloutReader } from "../../codex/rollout/reader.ts";
import { fileChunks } from "../../files/bytes.ts";
import type { EventBody } from "../../model/events.ts";
import type { ItemSize } from "../../model/history.ts";
import { type ReadOptions, USAGE_ONLY } from "../../model/needs.ts";
import { type Quote, quoteKey } from "../../model/quote.ts";
import type { Source } from "../../model/source.ts";
import type { Identity, Thread } from "../../model/thread.ts";
import { groupBy, largest } from "../../support/collections.ts";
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

/** A title is not worth an error, if Codex has just moved the file. */
const withoutFile = (error: unknown) => (error instanceof InspectError ? null : Promise.reject(error));

/** The start of a thread's first prompt. */
const firstPromptOf = (thread: PromptPlaces): Promise<string | null> =>
  findPrompt(thread, USAGE_ONLY, (text) => text !== "").catch(withoutFile);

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
    if (titles.has(id)) continue;
    // Codex begins the prompt of every guardian with the same words.
    const prompt = relation === "guardian" ? null : await firstPromptOf(thread);
    titles.set(id, prompt ?? (relation === "root" ? null : `(${relation})`));
  }
  return titles;
}

/** Every prompt and label that an event holds. */
function textsIn(event: EventBody): (string | null | undefined)[] {
  const labels = (sizes: readonly ItemSize[]) => sizes.map(({ label }) => shortened(label));
  if (event.kind === "item") return [event.prompt?.text, event.shellCommand, ...labels(event.detail?.sizes ?? [])];
  return event.kind === "prompt" ? [event.text] : event.kind === "compacted" ? labels(event.items) : [];
}

/** Gives back their texts to the quotes that lack them. One whose file has changed meanwhile stays without. */
export async function fillQuotes(quotes: readonly Quote[]): Promise<void> {
  const lacking = quotes.filter(({ text }) => text === null);
  for (const [file, inFile] of groupBy(lacking, ({ source }) => source.file)) {
    const byLine = groupBy(inFile, ({ source }) => source.line);
    const excerpt = await readExcerpt(file, (line) => byLine.has(line), largest(byLine.keys(), Number)).catch(
      withoutFile,
    );
    for (const { source, records } of excerpt?.lines ?? []) {
      const events = records.flatMap(({ whole }) =>
        decodeRecord(asObject(whole), { needs: ["items"], content: false }),
      );
      const texts = events.flatMap(textsIn);
      for (const quote of byLine.get(source.line) ?? [])
        quote.text = texts.find((text) => typeof text === "string" && quoteKey(text) === quote.key) ?? null;
    }
  }
}
