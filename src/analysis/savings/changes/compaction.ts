import { grouped } from "../../../support/words.ts";
import { type ChangeKind, wholeNumberIn } from "./kind.ts";

export const COMPACTION: ChangeKind = {
  key: "model_auto_compact_token_limit",
  isSetting: true,
  takes: "a number of tokens, such as 150000",
  values: ["200000", "150000", "120000", "100000"],
  rules(value) {
    const compactsAt = wholeNumberIn(value);
    return compactsAt ? { compactsAt } : null;
  },
  title: (value) => `Compact at ${grouped(wholeNumberIn(value) ?? 0)} tokens`,
  givesUp: "details of earlier work sooner",
  refetchIsMeasured: true,
};
