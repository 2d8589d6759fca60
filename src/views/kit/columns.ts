import type { Cost } from "../../analysis/cost/cost.ts";
import type { Totals } from "../../model/totals.ts";
import type { Usage } from "../../model/usage.ts";
import { grouped, listed, plural } from "../../support/words.ts";
import { dollars, percent } from "./formats.ts";
import { isUnknown, requestCount } from "./requests.ts";
import type { Column } from "./table.ts";
import { bar } from "./text.ts";

export interface Counted {
  totals: Totals;
  cost: Cost | null;
}

export const tokensCell = (totals: Totals, amountOf: (usage: Usage) => number): string =>
  isUnknown(totals) ? "?" : grouped(amountOf(totals.usage));

/** `$663.10`, or `$663.10+` if some tokens have no price, or `unpriced` if none has one. `costNote` says what is left out. */
export function costCell(cost: Cost | null): string {
  if (!cost || cost.pricedTokens + cost.unpricedTokens === 0) return "";
  if (cost.unpricedTokens === 0) return dollars(cost.usd);
  return cost.pricedTokens === 0 ? "unpriced" : `${dollars(cost.usd).replace("<$0.01", "$0.00")}+`;
}

export const requestsColumn: Column<Counted> = {
  title: "Req",
  align: "right",
  cell: ({ totals }) => grouped(requestCount(totals)),
};

/** The columns that every table of usage has. Reasoning and cache writes appear where there are any and there is room. */
export function usageColumns({ usage }: Totals): Column<Counted>[] {
  const tokens = (title: string, amountOf: (usage: Usage) => number, rank?: number): Column<Counted> => ({
    title,
    align: "right",
    rank,
    cell: ({ totals }) => (rank && amountOf(usage) === 0 ? "" : tokensCell(totals, amountOf)),
  });
  return [
    tokens("Input", (one) => one.input),
    {
      title: "Cached",
      align: "right",
      rank: 1,
      cell: ({ totals }) => percent(totals.usage.cachedInput, totals.usage.input),
    },
    tokens("Cache write", (one) => one.cacheWriteInput, 9),
    tokens("Output", (one) => one.output),
    tokens("Reasoning", (one) => one.reasoningOutput, 8),
    tokens("Total", (one) => one.total),
    { title: "Cost", align: "right", cell: ({ cost }) => costCell(cost) },
  ];
}

export function barColumn<Row>(shareOf: (row: Row) => number, width: number): Column<Row> {
  return { title: "", most: width, rank: 4, style: "cyan", cell: (row) => bar(shareOf(row), width) };
}

function unpricedNote({ pricedTokens, unpricedTokens, unpricedModels }: Cost): string {
  const tokens = plural(unpricedTokens, "token");
  const share = percent(unpricedTokens, pricedTokens + unpricedTokens);
  const leftOut = pricedTokens > 0 ? `, so a cost with + leaves out ${tokens} (${share} of all)` : ` (${tokens})`;
  const example = `{${JSON.stringify(unpricedModels[0])}: {"input": 10, "cachedInput": 1, "output": 50}}`;
  return (
    `No price is known for ${listed(unpricedModels)}${leftOut}. ` +
    `--prices FILE takes your own rates in dollars for a million tokens, such as ${example}.`
  );
}

export function costNote(cost: Cost): string {
  const { unpricedTokens, tieredRequests, tieredAtStandardRates, localTokens } = cost;
  const notes = [
    "Cost is an API-price equivalent, not a subscription's bill.",
    unpricedTokens > 0 && unpricedNote(cost),
    tieredRequests > 0 &&
      `A service tier such as priority was set for ${plural(tieredRequests, "request")}; rollouts do not say whether it was used.`,
    tieredAtStandardRates > 0 &&
      `Standard rates stand in for ${grouped(tieredAtStandardRates)} of them, since the tier has no known rate for that model and date.`,
    localTokens > 0 && `${plural(localTokens, "token")} ran on a local model and cost nothing.`,
  ];
  return notes.filter(Boolean).join(" ");
}
