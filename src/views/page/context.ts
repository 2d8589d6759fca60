// What the analysis of the context gives the page: categories, items, cache misses and compactions.
import type { ContextItem } from "../../analysis/context/attribution.ts";
import { isRebuild } from "../../analysis/context/cache/misses.ts";
import { callFinder } from "../../analysis/context/calls.ts";
import { analyseContext, type ContextAnalysis } from "../../analysis/context/context.ts";
import { ContextOverview } from "../../analysis/context/overview.ts";
import { Shares } from "../../analysis/context/shares.ts";
import { threadContextOf, threadNameOf } from "../../analysis/context/summary.ts";
import { familiesOf } from "../../model/family.ts";
import { CATEGORIES, type Category } from "../../model/history.ts";
import type { Request } from "../../model/request.ts";
import type { ToolCall } from "../../model/tool-call.ts";
import { accountRows, cacheNote } from "../context/cache.ts";
import { CATEGORY_NAMES } from "../context/categories.ts";
import { cachedPartText, causeText } from "../context/misses.ts";
import type { CompactionRow, ItemRow, PageData, RequestRow, Slice, ToolRow } from "./data.ts";
import type { PageNames } from "./names.ts";
import type { Places } from "./places.ts";

export interface ContextRows
  extends Pick<PageData, "categories" | "uncached" | "cacheNote" | "tools" | "misses" | "polls" | "compactions"> {
  items: ItemRow[];
  samples: Map<Request, Pick<RequestRow, "sample" | "parts" | "onlyItems">>;
  missed: Set<Request>;
  polled: Set<Request>;
  /** The index of the item that holds each call's output. */
  outputs: Map<ToolCall, number>;
}

/** Enough to tell what a call did. All of it would make the page as large as the rollout. */
const TEXT_CHARACTERS = 600;

const sliceOf = (category: Category, amount: number): Slice => ({
  name: CATEGORY_NAMES[category],
  colour: category,
  amount,
});

function textOf({ category, label }: ContextItem, call: ToolCall | null): string {
  const text = (category === "tool-output" ? call?.result : call?.arguments) ?? label ?? "";
  return text.length > TEXT_CHARACTERS ? `${text.slice(0, TEXT_CHARACTERS)}…` : text;
}

function compactionRows({ compactions }: ContextAnalysis, places: Places): CompactionRow[] {
  return compactions.map(({ turn, compaction: { request, install, contextBefore }, next, nextInput, kept }) => ({
    turn: places.turn(turn),
    request: request ? places.request(request) : null,
    install: install && places.line(install.source),
    before: contextBefore,
    after: nextInput,
    next: next && places.request(next),
    estimate: install?.estimatedTokens ?? null,
    kept: kept.map(({ category, tokens }) => sliceOf(category, tokens)),
  }));
}

const UNCACHED_COLOURS: Record<string, string> = {
  new: "sample",
  compaction: "compaction",
  fork: "inherited",
  small: "other",
  unknown: "other",
};

function sums(overview: ContextOverview): Pick<ContextRows, "uncached" | "cacheNote"> {
  return {
    // The misses stand here by their causes, so the row with their sum is left out.
    uncached: accountRows(overview)
      .filter(({ code }) => code !== "misses")
      .map(({ code, name, isPart, tokens }) => ({
        name: isPart ? `miss: ${name}` : name,
        colour: UNCACHED_COLOURS[code] ?? "uncached",
        amount: tokens,
      })),
    cacheNote: cacheNote(overview) ?? "",
  };
}

/** The tool whose output an item is. Null for any other item. */
function toolOf({ category, call, name }: ContextItem, names: PageNames): string | null {
  if (category !== "tool-output" && !(category === "image" && call)) return null;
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

export function contextRows(places: Places, names: PageNames, content: boolean): ContextRows {
  const overview = new ContextOverview(0);
  const analyses = familiesOf(places.threads).flatMap((family) => {
    const ofFamily = family.map((thread) => analyseContext(thread));
    const threads = ofFamily.map((analysis) => threadContextOf(analysis, { rows: 1, texts: false, requests: false }));
    overview.addFamily({ root: threadNameOf(family[0], false), threads });
    return ofFamily;
  });
  const carried = new Map(overview.categories.ranked().map(({ category, carriedTokens }) => [category, carriedTokens]));
  const used = CATEGORIES.filter((category) => carried.get(category));
  const positions = used.map((category) => CATEGORIES.indexOf(category));

  const callOf = callFinder(places.threads);
  const charged = analyses.flatMap(({ items, samples }) =>
    items.filter(({ carriedTokens }) => carriedTokens > 0).map((item) => ({ item, samples })),
  );
  const indexes = new Map(charged.map(({ item }, index) => [item, index]));
  const items = charged.map(({ item, samples }) => ({
    category: used.indexOf(item.category),
    label: names.item(item),
    tokens: item.tokens,
    carried: item.carriedTokens,
    requests: item.requests,
    first: places.request(samples[item.firstSample]?.request),
    last: places.request(samples[item.lastSample]?.request),
    ...(item.source ? places.line(item.source) : { file: null, line: null }),
    text: content ? textOf(item, callOf(item)) : "",
  }));
  const outputs = new Map<ToolCall, number>();
  for (const [item, index] of indexes) {
    const call = item.category === "tool-output" && callOf(item);
    if (call) outputs.set(call, index);
  }
  const samples: ContextRows["samples"] = new Map();
  for (const [sample, { request, tokens, only }] of analyses.flatMap((analysis) => analysis.samples).entries()) {
    const onlyItems = only?.flatMap(({ item }) => indexes.get(item) ?? []) ?? null;
    samples.set(request, { sample, parts: positions.map((position) => tokens[position] ?? 0), onlyItems });
  }
  const polls = analyses.flatMap(({ polling }) => polling);
  const misses = analyses.flatMap(({ cacheMisses }) => cacheMisses.filter((miss) => !isRebuild(miss)));
  return {
    categories: used.map((category) => sliceOf(category, carried.get(category) ?? 0)),
    ...sums(overview),
    tools: toolRows(
      analyses.flatMap((analysis) => analysis.items),
      names,
    ),
    items,
    outputs,
    samples,
    missed: new Set(misses.map(({ request }) => request)),
    misses: misses.map((miss) => ({
      turn: places.turn(miss.turn),
      request: places.request(miss.request),
      missed: miss.missedTokens,
      cause: causeText(miss),
      cachedPart: cachedPartText(miss),
      pauseMs: miss.pauseMs,
    })),
    polled: new Set(polls.flatMap(({ requests }) => requests)),
    polls: polls.map(({ turn, call, requests, inputTokens }) => ({
      turn: places.turn(turn),
      request: places.request(requests[0]),
      last: places.request(requests.at(-1)),
      label: call ? names.call(call) : "",
      requests: requests.length,
      input: inputTokens,
    })),
    compactions: analyses.flatMap((analysis) => compactionRows(analysis, places)),
  };
}
