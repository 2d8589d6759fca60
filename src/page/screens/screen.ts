import type { ChartView } from "../chart/chart.ts";
import type { Child } from "../dom.ts";

export interface Step {
  name: string;
  href: string;
}

/** What one address shows. */
export interface Screen {
  title: string;
  /** The way to it from a tab, which is the first step. The last step is where Escape leads. */
  trail: Step[];
  previous?: string;
  next?: string;
  /** Above the chart. */
  lead: Child[];
  /** Left out, there is no chart. */
  chart?: ChartView;
  body: Child[];
}
