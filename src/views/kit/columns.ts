import { type Cost, wholeCost } from "../../analysis/cost/cost.ts";
import type { Totals } from "../../model/totals.ts";
import type { Usage } from "../../model/usage.ts";
import { grouped, listed, plural } from "../../support/words.ts";
import { isUnknown, requestCount } from "./requests.ts";
import type { Column } from "./table.ts";
import { bar, dollars, percent } from "./text.ts";

export interface Counted {
  totals: Totals;
  cost: Cost | null;
}

export const tokensCell = (totals: Totals, amountOf: (usage: Usage) => number): string =>
  isUnknown(totals) ? "?" : grouped(amountOf(totals.usage));

/** The sum of the requests that have a price would read as the whole cost, so it is never shown in its place. */
export function costCell(cost: Cost | null): string {
  if (!cost || cost.pricedTokens + cost.unpricedTokens === 0) return "";
  const usd = wholeCost(cost);
  return usd === null ? "unpriced" : dollars(usd);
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

function unpricedNote({ usd, pricedTokens, unpricedTokens, unpricedModels }: Cost): string {
  const rest = pricedTokens > 0 ? `; the other ${plural(pricedTokens, "token")} cost ${dollars(usd)}` : "";
  const example = `{${JSON.stringify(unpricedModels[0])}: {"input": 10, "cachedInput": 1, "output": 50}}`;
  return (
    `No price is known for ${listed(unpricedModels)} (${plural(unpricedTokens, "token")}), so the cost is unknown${rest}. ` +
    `To price it, pass --prices FILE with your own rates in dollars for a million tokens, such as ${example}.`
  );
}

export function costNote(cost: Cost): string {
  const { unpricedTokens, tieredAtStandardRates, localTokens } = cost;
  const tiered = plural(tieredAtStandardRates, "priority or flex request is", "priority or flex requests are");
  const notes = [
    "Cost is an API-price equivalent, not a subscription's bill.",
    unpricedTokens > 0 && unpricedNote(cost),
    tieredAtStandardRates > 0 &&
      `${tiered} priced at standard rates, since no rate is known for that tier on that date.`,
    localTokens > 0 && `${plural(localTokens, "token")} ran on a local model and cost nothing.`,
  ];
  return notes.filter(Boolean).join(" ");
}
