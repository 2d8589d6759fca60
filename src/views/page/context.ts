import { isRebuild } from "../../analysis/context/cache/misses.ts";
import { analyseContext, type ContextAnalysis } from "../../analysis/context/context.ts";
import { ContextOverview } from "../../analysis/context/overview.ts";
import { threadContextOf, threadNameOf } from "../../analysis/context/summary.ts";
import { familiesOf } from "../../model/family.ts";
import { CATEGORIES, type Category } from "../../model/history.ts";
import type { Request } from "../../model/request.ts";
import type { Turn } from "../../model/turn.ts";
import { accountRows, cacheNote } from "../context/cache.ts";
import { CATEGORY_NAMES } from "../context/categories.ts";
import { cachedPartText, causeText } from "../context/misses.ts";
import { compactionInWords, errorInWords } from "../kit/turn-notes.ts";
import type { CompactionRow, PageData, Slice } from "./data.ts";
import { type CarriedItems, carriedItems, Resizes } from "./items.ts";
import type { PageNames } from "./names.ts";
import type { Places } from "./places.ts";

export interface ContextRows
  extends Pick<PageData, "categories" | "uncached" | "cacheNote" | "misses" | "polls" | "compactions">,
    CarriedItems {
  missed: Set<Request>;
  polled: Set<Request>;
}

const sliceOf = (category: Category, amount: number): Slice => ({
  name: CATEGORY_NAMES[category],
  colour: category,
  amount,
});

function compactionWords(turn: Turn, request: Request | undefined): Pick<CompactionRow, "kind" | "failure"> {
  const compaction = turn.compactions.find((one) => one.request === request);
  if (!compaction) return { kind: "new window", failure: "" };
  const hasFailed = !compaction.install && turn.settled;
  return { kind: compactionInWords(turn, compaction), failure: hasFailed ? errorInWords(compaction.error) : "" };
}

function compactionRows({ compactions }: ContextAnalysis, places: Places): CompactionRow[] {
  return compactions.map(({ turn, compaction: { request, install, contextBefore }, next, nextInput, kept }) => ({
    turn: places.turn(turn),
    request: request ? places.request(request) : null,
    ...compactionWords(turn, request),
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

export function contextRows(places: Places, names: PageNames, content: boolean): ContextRows {
  const overview = new ContextOverview(0);
  const resizes = new Resizes();
  const analyses = familiesOf(places.threads).flatMap((family) => {
    const ofFamily = family.map((thread) => analyseContext(thread, {}, { onResize: resizes.add }));
    const threads = ofFamily.map((analysis) => threadContextOf(analysis, { rows: 1, texts: false, requests: false }));
    overview.addFamily({ root: threadNameOf(family[0], false), threads });
    return ofFamily;
  });
  const carried = new Map(overview.categories.ranked().map(({ category, carriedTokens }) => [category, carriedTokens]));
  const used = CATEGORIES.filter((category) => carried.get(category));
  const polls = analyses.flatMap(({ polling }) => polling);
  const misses = analyses.flatMap(({ cacheMisses }) => cacheMisses.filter((miss) => !isRebuild(miss)));
  return {
    categories: used.map((category) => sliceOf(category, carried.get(category) ?? 0)),
    ...sums(overview),
    ...carriedItems(analyses, { places, names, content, resizes, categories: used }),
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
