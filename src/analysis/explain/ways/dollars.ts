// The ways of counting in dollars. Their amounts are millionths of a dollar, so that an account adds up exactly.
import type { Period } from "../../../model/period.ts";
import type { Settings } from "../../../model/request.ts";
import type { Time } from "../../../model/source.ts";
import { sum } from "../../../model/usage.ts";
import { type Pricer, usdOf } from "../../cost/cost.ts";
import { account, type Figure } from "../account.ts";
import { requestsOfPeriod } from "../counted.ts";
import {
  isAdded,
  type LineSum,
  lineEntries,
  lineValue,
  measured,
  measuredLine,
  type UsageMeasure,
} from "../figures/lines.ts";
import { type Candidate, candidate, type Scope } from "./way.ts";

export const MICRO_USD = 1e6;

export const inDollars = ({ name }: Pick<Figure, "name">): boolean => name === "cost" || name === "ccusage-cost";

/** A guardian's model has no price, so ccusage 20.0.24 prices it as these, each from that day on. */
const STAND_INS = [
  ["2026-07-30", "gpt-5.6-luna"],
  ["2026-03-05", "gpt-5.4"],
] as const;

function asCcusagePrices(settings: Settings, at: Time): Settings {
  const standIn = settings.model === "codex-auto-review" && STAND_INS.find(([day]) => Date.parse(day) <= (at ?? 0));
  return standIn ? { ...settings, model: standIn[1] } : settings;
}

/** The recorded requests at the prices of their day, and ccusage's lines as it prices them. */
export function dollarCandidates(scope: Scope, ccusage: LineSum, period: Period, price: Pricer): Candidate[] {
  const dated: UsageMeasure = (usage, settings, endedAt) =>
    Math.round(MICRO_USD * (usdOf({ usage, settings, endedAt }, price) ?? 0));
  const recorded = sum(requestsOfPeriod(period, ccusage.threads), (request) => measured(dated, request));
  const today: UsageMeasure = (usage, settings, at) => dated(usage, asCcusagePrices(settings, at), null);

  const entries = lineEntries({ ...ccusage, measure: dated }, period);
  for (const thread of ccusage.threads) {
    for (const line of thread.lines.filter((one) => isAdded(ccusage, period, one, thread))) {
      const code = asCcusagePrices(line.settings, line.at) === line.settings ? "todays-prices" : "stand-in-model";
      entries.push({ code, tokens: measuredLine(today, line) - measuredLine(dated, line), source: line.source });
    }
  }
  return [
    account("cost", recorded, recorded, []),
    account("ccusage-cost", lineValue({ ...ccusage, measure: today }, period), recorded, entries),
  ].map((figure) => candidate({ scope, recorded }, figure));
}
