import { entryOf } from "../../support/collections.ts";
import { type Pricer, usdOf } from "../cost/cost.ts";
import type { BillAccount } from "./account.ts";

/** The requests of one model whose tokens are the same on both sides, so that only prices can differ. */
export interface ModelDollars {
  /** As the rollouts name it. */
  model: string | null;
  requests: number;
  billedUsd: number;
  /** At our prices. Null if the model has none. */
  listedUsd: number | null;
}

/** Bills round each row to a millionth of a dollar, and a total is shown in cents. */
export const pricesAgree = ({ billedUsd, listedUsd, requests }: ModelDollars): boolean =>
  listedUsd !== null && Math.abs(billedUsd - listedUsd) <= requests * 1e-6 + listedUsd * 1e-3;

export function dollarsByModel({ rows, rowAt }: BillAccount, price: Pricer): ModelDollars[] {
  const models = new Map<string | null, ModelDollars>();
  for (const index of rows) {
    const { code, ours, usd } = rowAt(index);
    const [request] = ours;
    if (code !== "matched" || !request || usd === null) continue;
    const { model } = request.settings;
    const sums = entryOf(models, model, () => ({ model, requests: 0, billedUsd: 0, listedUsd: 0 }));
    const listed = usdOf(request, price);
    sums.requests++;
    sums.billedUsd += usd;
    sums.listedUsd = listed === null || sums.listedUsd === null ? null : sums.listedUsd + listed;
  }
  return [...models.values()].sort((a, b) => b.billedUsd - a.billedUsd);
}
