// Tool outputs are most of a rollout's text. To size one, the fast path reads its bytes where they lie.
import { isUtf8 } from "node:buffer";
import { Detail } from "../../../model/events.ts";
import type { Item } from "../../../model/item-events.ts";
import type { Shortcut } from "../decoder.ts";
import { afterType } from "../fast/scanned.ts";
import { resultShortcut } from "../tools/shortcuts.ts";
import { guessTokensInJson } from "./json-tokens.ts";
import { guessedSize } from "./sizes.ts";

const OUTPUT_KEY = Buffer.from(',"output":"');

/** A shorter line is parsed in less time than it takes to avoid that. */
const SHORTEST_LINE = 600;

/** A longer one is parsed because its guess would not fit in 32 bits. */
const LONGEST_LINE = 4_000_000;

/** The table for undecoded text takes some milliseconds to build, which the first lines of a file do not win back. */
const FIRST_LINE = 200;

/** Reads a long output as `Detail.tools` does, only up to the end of Codex's preamble, and then sizes all of it. */
export const outputShortcut =
  (plain: Item): Shortcut =>
  (options, decode) => {
    if (options.detail < Detail.items) return resultShortcut(plain)(options, decode);
    const preamble = resultShortcut(plain)({ ...options, detail: Detail.tools }, decode);
    if (typeof preamble !== "function") return "parse";
    return (line) => {
      const { bytes, start, end } = line;
      if (line.number < FIRST_LINE || end - start < SHORTEST_LINE || end - start > LONGEST_LINE) return "parse";
      const event = preamble(line);
      if (event === "parse" || event?.kind !== "item" || !event.detail || !isUtf8(bytes.subarray(start, end)))
        return "parse";
      const from = bytes.indexOf(OUTPUT_KEY, afterType(line)) + OUTPUT_KEY.length;
      const guess = guessTokensInJson(bytes, from, end);
      if (guess === null) return "parse";
      event.detail.sizes = [guessedSize("tool-output", guess)];
      return event;
    };
  };
