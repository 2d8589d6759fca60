import type { Figure } from "../../analysis/explain/account.ts";
import type { Explanation } from "../../analysis/explain/explain.ts";
import type { PeriodExplanation } from "../../analysis/explain/period.ts";
import { inDollars, MICRO_USD } from "../../analysis/explain/ways/dollars.ts";
import { drawUp } from "../../analysis/explain/ways/way.ts";
import type { Source } from "../../model/source.ts";
import { type Fields, type Sheet, sheet } from "../kit/sheet.ts";

/** One row for each line of each account, so that the `tokens` of a figure add up to its `value`. */
interface Row {
  figure: Figure;
  code: string;
  tokens: number;
  sources: readonly Source[];
}

function rowsOf<Extra>(figure: Figure, recorded: number, extra: Extra): (Row & Extra)[] {
  const remainder = {
    code: "unexplained",
    tokens: figure.unexplained,
    sources: figure.breaks.map((one) => one.source),
  };
  const steps = [{ code: "recorded", tokens: recorded, sources: [] }, ...figure.steps, remainder];
  return steps.map((step) => ({ ...extra, figure, ...step }));
}

const unitOf = (figure: Figure): number => (inDollars(figure) ? MICRO_USD : 1);

const STEP_FIELDS: Fields<Row> = {
  figure: ({ figure }) => figure.name,
  value: ({ figure }) => figure.value / unitOf(figure),
  step: ({ code }) => code,
  tokens: ({ figure, tokens }) => tokens / unitOf(figure),
};

export function figuresSheet({ threads }: Explanation): Sheet {
  const rows = threads.flatMap(({ thread, totals, figures }) =>
    figures.flatMap((figure) => rowsOf(figure, totals.usage.total, { thread })),
  );
  return sheet(rows, {
    thread_id: ({ thread }) => thread.id,
    ...STEP_FIELDS,
    lines: ({ sources }) => sources.map(({ line }) => line).join(" "),
  });
}

export function periodSheet({ ways, expectation }: PeriodExplanation): Sheet {
  const shown = expectation ? [...expectation.matches, ...expectation.nearest] : ways.map(drawUp);
  const rows = shown.flatMap(({ figure, recorded, scope }) =>
    scope.kind === "period" ? rowsOf(figure, recorded, { scope }) : [],
  );
  return sheet(rows, {
    ...STEP_FIELDS,
    dating: ({ scope }) => scope.dating,
    time_zone: ({ scope }) => scope.timeZone,
  });
}
