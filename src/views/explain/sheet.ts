import type { Explanation } from "../../analysis/explain/explain.ts";
import { type Sheet, sheet } from "../kit/sheet.ts";

export function figuresSheet({ threads }: Explanation): Sheet {
  const rows = threads.flatMap(({ thread, totals, figures }) =>
    figures.flatMap((figure) => {
      const steps = figure.steps.map(({ code, tokens, sources }) => ({
        code,
        tokens,
        lines: sources.map(({ line }) => line),
      }));
      const remainder = {
        code: "unexplained",
        tokens: figure.unexplained,
        lines: figure.breaks.map(({ source }) => source.line),
      };
      return [{ code: "recorded", tokens: totals.usage.total, lines: [] }, ...steps, remainder].map((step) => ({
        thread,
        figure,
        ...step,
      }));
    }),
  );
  return sheet(rows, {
    thread_id: ({ thread }) => thread.id,
    figure: ({ figure }) => figure.name,
    value: ({ figure }) => figure.value,
    step: ({ code }) => code,
    tokens: ({ tokens }) => tokens,
    lines: ({ lines }) => lines.join(" "),
  });
}
