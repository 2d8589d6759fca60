import { InspectError } from "../../support/errors.ts";
import { execThreadId, type FileKind, kindOf } from "../files/file-kind.ts";

const NOT_A_ROLLOUT: Record<FileKind, string> = {
  exec: "it is the output of `codex exec --json`, whose usage is a running total with no requests",
  "app-server": "it is an app-server capture. Pass it with --with",
  har: "it is a HAR file. Pass it with --with",
  sse: "it is a saved event stream. Pass it with --with",
  watch: "it is a capture of `inspect watch`. Pass it with --with",
  "json-array": "its records stand in one JSON array. `jq -c '.[]'` puts each on a line",
  "indented-json": "its JSON is spread over several lines. `jq -c .` puts each record on one",
  unknown: "it holds no Codex record",
};

export class NotARolloutError extends InspectError {
  readonly kind: FileKind;
  /** The thread that the output of `codex exec --json` names. */
  readonly threadId: string | null;

  /** `head` is the start of the file's text. */
  constructor(file: string, head: string) {
    const kind = kindOf(head);
    super(`${file} is not a Codex rollout: ${NOT_A_ROLLOUT[kind]}`);
    this.kind = kind;
    this.threadId = kind === "exec" ? execThreadId(head) : null;
  }
}
