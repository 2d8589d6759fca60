import { familyOf } from "../../../model/family.ts";
import { ALL_TIME } from "../../../model/period.ts";
import { totalsOf } from "../../../model/totals.ts";
import { sum } from "../../../model/usage.ts";
import type { Pricer } from "../../cost/cost.ts";
import { account, type Figure } from "../account.ts";
import type { WayName } from "../codes.ts";
import { requestsOfPeriod } from "../counted.ts";
import type { ThreadExplanation, ThreadFigures } from "../explain.ts";
import { Ccusage, ccusageColumns } from "../figures/ccusage.ts";
import { partFigures, recordedFigure, withoutCompactions } from "../figures/kinds.ts";
import { scriptSums } from "../figures/lines.ts";
import { otherThreads } from "../figures/thread.ts";
import { dollarCandidates } from "./dollars.ts";
import { type Candidate, candidate, lineCandidate } from "./way.ts";

/** Nobody adds these up over several threads. */
const NOT_ADDED: WayName[] = ["tree-total", "context-size", "goal-tokens", "goal-own"];

/** One figure added up over threads. Its account starts from their recorded usage together. */
export function addedUp(name: WayName, group: readonly ThreadFigures[]): Figure {
  const figureOf = ({ figures }: ThreadFigures) => figures.filter((figure) => figure.name === name);
  const parts = group.flatMap(figureOf);
  const lacking = group.filter((one) => figureOf(one).length === 0).map(({ counted }) => counted);
  return account(
    name,
    sum(parts, (part) => part.value),
    sum(group, ({ totals }) => totals.usage.total),
    otherThreads(lacking).map((entry) => ({ ...entry, tokens: -entry.tokens })),
    parts,
  );
}

/** The ways of counting one thread, or several added up as a dashboard does. Each account starts from the first. */
function groupCandidates(group: readonly ThreadExplanation[], ccusage: Ccusage): Candidate[] {
  const [first] = group;
  if (!first) return [];
  const { thread } = first;
  const threads = group.map(({ counted }) => counted);
  const requests = requestsOfPeriod(ALL_TIME, threads);
  const { usage } = totalsOf(requests);
  const start = {
    scope: { kind: "threads", thread: first.counted, count: group.length },
    recorded: first.totals.usage.total,
  } as const;
  const lead = () => otherThreads(threads.slice(1));

  const names = new Set(group.flatMap(({ figures }) => figures.map(({ name }) => name)));
  const added = () => [...names].filter((name) => !NOT_ADDED.includes(name)).map((name) => addedUp(name, group));
  const figures = [
    recordedFigure(usage),
    ...(group.length === 1 ? first.figures : added()),
    ...withoutCompactions(requests),
    ...partFigures(usage, thread.counter?.source ?? thread.source),
  ];
  // ccusage's daily report also drops what two files have in common, so it can be less than its sessions added up.
  const daily = ccusage.sum(threads);
  const isNew = ({ name, value }: Candidate) => !figures.some((one) => one.name === name && one.value === value);
  return [
    ...figures.map((figure) => candidate(start, figure, lead)),
    ...[...(group.length > 1 ? [daily] : []), ...scriptSums(threads), ...ccusageColumns(daily)]
      .map((way) => lineCandidate(start, way, ALL_TIME, usage.total, lead))
      .filter(isNew),
  ];
}

/** Each thread alone, the first thread with its children, and all the threads together. In dollars if a `price` is given. */
export function threadCandidates(all: readonly ThreadExplanation[], price: Pricer | null): Candidate[] {
  const threads = all.map(({ thread }) => thread);
  const family = new Set(threads[0] && familyOf(threads[0], threads));
  const groups = [
    ...all.map((one) => [one]),
    ...(family.size > 1 ? [all.filter(({ thread }) => family.has(thread))] : []),
    ...(family.size < all.length ? [all] : []),
  ];
  const ccusage = new Ccusage(all.map(({ counted }) => counted));
  if (!price) return groups.flatMap((group) => groupCandidates(group, ccusage));
  return groups.flatMap((group) => {
    const counted = group.map((one) => one.counted);
    const [thread] = counted;
    return thread
      ? dollarCandidates({ kind: "threads", thread, count: group.length }, ccusage.sum(counted), ALL_TIME, price)
      : [];
  });
}
