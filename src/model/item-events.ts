import type { ItemSize } from "./history.ts";
import type { CallDetail, ResultDetail } from "./tool-events.ts";

/** The first three are written by the model, the other two for it. */
export type ItemRole = "reasoning" | "answer" | "call" | "result" | "input";

export interface ItemDetail {
  sizes: ItemSize[];
  call?: CallDetail;
  result?: ResultDetail;
  text?: string;
}
