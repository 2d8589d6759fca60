// The note under the report's table that says what Codex itself shows, and in a few words why that differs.
import type { CounterCause } from "../../model/counter.ts";
import type { Family } from "../../model/family.ts";
import { requestsOf, type Totals, threadTotals } from "../../model/totals.ts";
import { tokensUsed } from "../../model/usage.ts";
import { groupBy } from "../../support/collections.ts";
import { grouped, listed, plural } from "../../support/words.ts";

const COUNTER_DIFFERS: Partial<Record<CounterCause, string>> = {
  inherited: "includes inherited history",
  "counter-restart": "restarted on a resume",
  "counter-rewind": "was rewound",
  "second-writer": "mixes two processes",
  "stale-count": "ends on an old token_count",
  "overflow-fill": "was overwritten after a context overflow",
  "odd-usage": "adds up the provider's odd numbers as they came",
  "imported-estimate": "includes a guess at the size of the imported turns",
  "review-copy": "is the reviewer's",
};

/** What Codex's counter never took in. */
function omissions([thread, ...children]: Family): string[] {
  const outside = new Set(
    thread.counter?.steps.filter(({ cause }) => cause === "outside-counter").map(({ source }) => source),
  );
  const phases = groupBy(
    requestsOf(outside.size > 0 ? thread.turns : []).filter(({ source }) => outside.has(source)),
    ({ phase }) => phase,
  );
  const working = children.filter((child) => threadTotals(child).recordedRequests > 0);
  return [
    ...[...phases].map(([phase, { length }]) => plural(length, phase === "compact" ? "compaction" : "request")),
    ...(working.length > 0 ? [plural(working.length, "child thread")] : []),
  ];
}

export function codexFigures(family: Family, { usage }: Totals): string {
  const { counter } = family[0];
  if (!counter) return "";
  const shown = `Codex shows ${grouped(tokensUsed(counter.finalTotal))} tokens used: uncached input plus output.`;
  const { total } = counter.finalTotal;
  if (total === usage.total) return shown;
  const causes = new Set(counter.steps.filter((step) => step.inTotal.total !== 0).map((step) => step.cause));
  const reasons = [...causes].flatMap((cause) => (cause ? (COUNTER_DIFFERS[cause] ?? []) : "has a gap"));
  const omitted = omissions(family);
  return [
    shown,
    `The file's running total is ${grouped(total)}${reasons.length > 0 ? `: it ${listed(reasons)}` : ""}.`,
    ...(omitted.length > 0 ? [`Both leave out ${listed(omitted)}.`] : []),
  ].join(" ");
}
