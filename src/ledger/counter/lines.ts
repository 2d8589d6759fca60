import type { ContextSize } from "../../model/context-window.ts";
import type { CounterReading, CounterStep, CountLine } from "../../model/counter.ts";
import type { Body } from "../../model/events.ts";
import type { ScreenTraits } from "../../model/origin.ts";
import type { Request } from "../../model/request.ts";
import type { Source } from "../../model/source.ts";
import { minus, sameUsage, type Usage } from "../../model/usage.ts";
import type { Moment } from "../moment.ts";
import type { Total } from "./totals.ts";

/** Keeps every `token_count` as it was written, from which Codex's own figures and other tools' are worked out. */
export class CountLines {
  private readonly lines: CountLine[] = [];
  private window: number | null = null;
  private sumOfLast = 0;

  constructor(private readonly screen: ScreenTraits) {}

  /** `requests` are those that the line adds to the running total. */
  add({ total, last, window }: Body<"count">, { source, at }: Moment, requests: readonly Request[]): void {
    this.lines.push({ source, at, total, last, requests });
    this.window = window;
    this.sumOfLast += last.total;
  }

  /** How full the latest line says that the context is. */
  contextSize({ last, window }: Pick<Body<"count">, "last" | "window">, source: Source): ContextSize {
    return { tokens: last.total, reasoningTokens: last.reasoningOutput, window, screen: this.screen, source };
  }

  /** The same, by the line that first showed this total. */
  contextAt({ last, source }: Total): ContextSize | null {
    return last && source && this.contextSize({ last, window: this.window }, source);
  }

  /** `reached` is where the running total really stands. The last line can hold an older total, or a reviewer's. */
  reading(steps: CounterStep[], reached: Usage): CounterReading | null {
    const final = this.lines.at(-1);
    if (!final) return null;
    const { source, total, last } = final;
    const { window, sumOfLast } = this;
    if (!sameUsage(total, reached)) {
      const isReviewers = steps.some((step) => step.source === source && step.cause === "review-copy");
      steps.push({
        cause: isReviewers ? "review-copy" : "stale-count",
        source,
        inTotal: minus(total, reached),
        inLast: 0,
      });
    }
    const context = this.contextSize({ last, window }, source);
    return { finalTotal: total, finalLast: last, window, source, context, sumOfLast, steps, counts: this.lines };
  }
}
