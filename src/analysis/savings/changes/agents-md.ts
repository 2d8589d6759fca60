import { grouped } from "../../../support/words.ts";
import { cutTo } from "../work.ts";
import { type ChangeKind, wholeNumberIn } from "./kind.ts";

/** The heading and the tags that Codex puts around the file's text. */
const WRAPPING_BYTES = 90;

export const AGENTS_MD: ChangeKind = {
  key: "project_doc_max_bytes",
  isSetting: true,
  takes: "a number of bytes, such as 8192",
  values: ["16384", "8192"],
  rules(value) {
    const bytes = wholeNumberIn(value);
    if (bytes === null) return null;
    return {
      keeps: (part) => (part.kind === "agents-md" ? cutTo(bytes && bytes + WRAPPING_BYTES, part) : part.tokens),
    };
  },
  title: (value) => `Keep AGENTS.md to ${grouped(wholeNumberIn(value) ?? 0)} bytes`,
  givesUp: "the end of the file, so better shorten it yourself",
  refetchIsMeasured: false,
};
