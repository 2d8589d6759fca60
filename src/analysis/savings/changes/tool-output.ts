import { grouped } from "../../../support/words.ts";
import { BYTES_IN_TOKEN, cutTo } from "../work.ts";
import { type ChangeKind, wholeNumberIn } from "./kind.ts";

/** Codex's lines about the call and the cut come on top of the limit. */
const HEADER_BYTES = 250;

/** A command cuts its own output. Any other is cut as it enters the history, where Codex allows a fifth more. */
const HISTORY_SLACK = 1.2;

export const TOOL_OUTPUT: ChangeKind = {
  key: "tool_output_token_limit",
  isSetting: true,
  takes: "a number of tokens, such as 4000",
  values: ["6000", "4000", "2500"],
  rules(value) {
    const tokens = wholeNumberIn(value);
    if (tokens === null) return null;
    const bytes = tokens * BYTES_IN_TOKEN;
    return {
      keeps(part) {
        if (part.kind === "command-output") return cutTo(bytes + HEADER_BYTES, part);
        return part.kind === "tool-output" ? cutTo(bytes * HISTORY_SLACK + HEADER_BYTES, part) : part.tokens;
      },
    };
  },
  title: (value) => `Cut tool outputs at ${grouped(wholeNumberIn(value) ?? 0)} tokens`,
  givesUp: "the middle of long outputs, which the model may ask for again",
  refetchIsMeasured: false,
};
