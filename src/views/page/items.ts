// The items of the context: where each comes from, which tool's output it is, and which requests carried it.

import type { ContextAnalysis } from "../../analysis/context/context.ts";
import type { ContextItem } from "../../analysis/context/items/held.ts";
import { Shares } from "../../analysis/context/shares.ts";
import { isToolOutput } from "../../analysis/context/summary.ts";
import { CATEGORIES, type Category } from "../../model/history.ts";
import type { Request } from "../../model/request.ts";
import type { Source } from "../../model/source.ts";
import type { Thread } from "../../model/thread.ts";
import type { ToolCall } from "../../model/tool-call.ts";
import { requestsOf } from "../../model/totals.ts";
import { entryOf, groupBy } from "../../support/collections.ts";
import type { ItemRow, RequestRow, ToolRow } from "./data.ts";
import type { PageNames } from "./names.ts";
import type { Places } from "./places.ts";

export interface CarriedItems {
  items: ItemRow[];
  tools: ToolRow[];
  samples: Map<Request, Pick<RequestRow, "sample" | "parts" | "onlyItems">>;
}

/** Collects the sizes that items have after they entered the context. A sample counts within its thread. */
export class Resizes {
  private readonly byItem = new Map<ContextItem, [sample: number, tokens: number][]>();

  readonly add = (item: ContextItem, tokens: number, sample: number): void => {
    const sizes = entryOf(this.byItem, item, () => []);
    if (sizes.at(-1)?.[0] === sample) sizes.pop();
    if (tokens !== (sizes.at(-1)?.[1] ?? item.tokens)) sizes.push([sample, tokens]);
  };

  /** `offset` is the number of samples in the threads before the item's. */
  of(item: ContextItem, offset: number): ItemRow["resizes"] {
    const sizes = this.byItem.get(item)?.filter(([sample]) => sample <= item.lastSample) ?? [];
    return sizes.length > 0 ? sizes.map(([sample, tokens]) => [sample + offset, tokens]) : null;
  }
}

interface ItemSources {
  resizes: Resizes;
  places: Places;
  names: PageNames;
  content: boolean;
  /** Those that the page has, in its order. */
  categories: readonly Category[];
}

/** The tool whose output an item is. Null for any other item. */
function toolOf(item: ContextItem, names: PageNames): string | null {
  if (!isToolOutput(item)) return null;
  const { call, name } = item;
  return call ? names.call({ ...call, otherCommands: [] }) : (name ?? "unknown");
}

function toolRows(items: readonly ContextItem[], names: PageNames): ToolRow[] {
  const tools = new Shares<{ label: string }>();
  for (const item of items) {
    const label = toolOf(item, names);
    if (label !== null) tools.add(label, () => ({ label }), item);
  }
  return tools
    .ranked()
    .map(({ label, items, tokens, carriedTokens }) => ({ label, outputs: items, tokens, carried: carriedTokens }));
}

const IN_NO_LINE: Partial<Record<Category, string>> = {
  instructions: "Its size is what the first request's input had beyond the items in the rollout.",
  inherited: "It is the history that this thread began with, which is in its parent's rollout.",
  unattributed: "It is input that no item in the rollout accounts for.",
};

const UNREADABLE: Partial<Record<Category, string>> = {
  reasoning: "The provider keeps the model's reasoning to itself, and gave no summary of it.",
  summary: "The provider keeps this summary to itself, so the rollout has no readable text of it.",
  image: "It is an image, and the page holds no images.",
};

function whyNoText({ category, source, label }: ContextItem, isHosted: boolean): string {
  if (!source) return IN_NO_LINE[category] ?? "";
  if (isHosted && category === "tool-output") return "The provider ran this tool, and no line holds what it found.";
  return label && category !== "image" ? "" : (UNREADABLE[category] ?? "");
}

/** Gives a function that finds the request which wrote the item on a line. */
function authorFinder({ items }: Thread<"items">): (source: Source) => Request | undefined {
  const byFile = new Map<string, Map<number, Request>>();
  for (let index = 0; index < items.length; index++) {
    const { source, writtenBy } = items.at(index);
    if (writtenBy) entryOf(byFile, source.file, () => new Map()).set(source.line, writtenBy);
  }
  return ({ file, line }) => byFile.get(file)?.get(line);
}

/** One line can hold several items of one name, as that of a compaction does. They are told apart by their places. */
function numberNamesakes(rows: readonly ItemRow[]): void {
  const inLines = rows.filter(
    ({ line }, index) => line !== null && (line === rows[index - 1]?.line || line === rows[index + 1]?.line),
  );
  for (const alike of groupBy(inLines, ({ file, line, label }) => `${file} ${line} ${label}`).values())
    if (alike.length > 1) for (const [index, row] of alike.entries()) row.label += ` (${index + 1} of ${alike.length})`;
}

export function carriedItems(analyses: readonly ContextAnalysis[], sources: ItemSources): CarriedItems {
  const { places, names, content, categories, resizes } = sources;
  const tools = toolRows(
    analyses.flatMap(({ items }) => items),
    names,
  );
  const toolIndexes = new Map<string | null, number>(tools.map(({ label }, index) => [label, index]));
  const positions = categories.map((category) => CATEGORIES.indexOf(category));
  const callOf = callFinder(places.threads);
  const turnOf = new Map(places.turns.flatMap(({ turn }, index) => turn.requests.map((one) => [one, index])));
  const carried: CarriedItems = { items: [], tools, samples: new Map() };

  for (const { thread, items, samples } of analyses) {
    const authorOf = authorFinder(thread);
    const indexes = new Map<ContextItem, number>();

    function originOf(
      { source, turn, firstSample }: ContextItem,
      caller: Request | null,
    ): Pick<ItemRow, "turn" | "request"> {
      const author = caller ?? (source && authorOf(source));
      if (author && places.hasRequest(author))
        return { turn: turnOf.get(author) ?? 0, request: places.request(author) };
      const first = samples[firstSample];
      if (turn && turn !== first?.turn && places.hasTurn(turn)) return { turn: places.turn(turn), request: null };
      return { turn: first ? places.turn(first.turn) : 0, request: places.request(first?.request) };
    }

    for (const item of items.filter(({ carriedTokens }) => carriedTokens > 0)) {
      const { category, label, source } = item;
      const call = callOf(item);
      const span = call && places.span(call);
      indexes.set(item, carried.items.length);
      carried.items.push({
        category: categories.indexOf(category),
        label: names.item(item),
        tokens: item.tokens,
        resizes: resizes.of(item, carried.samples.size),
        carried: item.carriedTokens,
        requests: item.requests,
        ...originOf(item, span === null ? null : (places.spans[span]?.row.request ?? null)),
        call: span,
        tool: toolIndexes.get(toolOf(item, names)) ?? null,
        first: places.request(samples[item.firstSample]?.request),
        last: places.request(samples[item.lastSample]?.request),
        ...(source ? places.line(source) : { file: null, line: null }),
        // The label of an output is that of its call, and so is no text of its own.
        text: (content && !call && !(item.callLine > 0 && item.callLine !== source?.line) && label) || "",
        whyNoText: whyNoText(item, call?.hosted ?? false),
      });
    }
    for (const { request, tokens, only } of samples) {
      const onlyItems = only?.map(({ item, tokens }): [number, number] => [indexes.get(item) ?? 0, tokens]) ?? null;
      const parts = positions.map((position) => tokens[position] ?? 0);
      carried.samples.set(request, { sample: carried.samples.size, parts, onlyItems });
    }
  }
  numberNamesakes(carried.items);
  return carried;
}

/** Gives a function that finds the whole tool call which an item makes or answers. */
function callFinder(threads: readonly Thread<"calls">[]): (item: ContextItem) => ToolCall | null {
  const calls = new Map<string, ToolCall>();
  for (const thread of threads)
    for (const call of requestsOf(thread.turns).flatMap((request) => thread.calls.of(request)))
      calls.set(`${call.source.line} ${call.source.file}`, call);
  return ({ callLine, source }) => calls.get(`${callLine} ${source?.file}`) ?? null;
}
