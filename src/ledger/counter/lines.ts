import type { ContextSize } from "../../model/context-window.ts";
import type { CounterReading, CounterStep, CountLine } from "../../model/counter.ts";
import type { Body } from "../../model/events.ts";
import type { ScreenTraits } from "../../model/origin.ts";
import type { Request } from "../../model/request.ts";
import type { Source } from "../../model/source.ts";
import { minus, sameUsage, type Usage } from "../../model/usage.ts";
import type { Moment } from "../moment.ts";
import type { Total } from "./totals.ts";

/** Keeps the `token_count` lines as they were written, from which Codex's own figures and other tools' are worked out. */
export class CountLines {
  readonly all: CountLine[] = [];
  private final: Body<"count"> | null = null;
  private finalSource: Source | null = null;
  private sumOfLast = 0;

  /** Without `keepsAll`, only the last line is kept. */
  constructor(
    private readonly screen: ScreenTraits,
    private readonly keepsAll: boolean,
  ) {}

  /** `requests` are those that the line adds to the running total. */
  add(count: Body<"count">, { source, at }: Moment, requests: readonly Request[]): void {
    if (this.keepsAll) this.all.push({ source, at, total: count.total, last: count.last, requests });
    this.final = count;
    this.finalSource = source;
    this.sumOfLast += count.last.total;
  }

  /** How full the latest line says that the context is. */
  contextSize({ last, window }: Pick<Body<"count">, "last" | "window">, source: Source): ContextSize {
    return { tokens: last.total, reasoningTokens: last.reasoningOutput, window, screen: this.screen, source };
  }

  /** The same, by the line that first showed this total. */
  contextAt({ last, source }: Total): ContextSize | null {
    return last && source && this.contextSize({ last, window: this.final?.window ?? null }, source);
  }

  /** `reached` is where the running total really stands. The last line can hold an older total, or a reviewer's. */
  reading(steps: CounterStep[], reached: Usage): CounterReading | null {
    const { final, finalSource: source, sumOfLast } = this;
    if (!final || !source) return null;
    const { total, last, window } = final;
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
    return { finalTotal: total, finalLast: last, window, source, context, sumOfLast, steps };
  }
}
