import fs from "node:fs";
import type { Pricer } from "../analysis/cost/cost.ts";
import type { PriceList } from "../analysis/cost/price-list.ts";
import { fileError } from "../support/errors.ts";
import type { CostFlags } from "./options.ts";

export async function priceListOf({ cost, prices: file }: CostFlags): Promise<PriceList | null> {
  if (file === undefined) return cost ? new Map() : null;
  const bytes = await fs.promises.readFile(file).catch((error) => Promise.reject(fileError("read", file, error)));
  return (await import("../analysis/cost/price-list.ts")).parsePriceList(new TextDecoder().decode(bytes), file);
}

export async function pricerOf(flags: CostFlags): Promise<Pricer | null> {
  const overrides = await priceListOf(flags);
  return overrides && (await import("../analysis/cost/prices.ts")).createPricer(overrides);
}
