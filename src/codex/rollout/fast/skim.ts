// How the fast path works
//
// Most bytes of a rollout are conversation, which counting does not need, and JSON.parse would spend nearly all of the
// time on them. The fast path gives the same events as parsing every line, in three steps.
//
// 1. The scanner finds the lines. It is AssemblyScript (scanner/), compiled to WebAssembly for its SIMD instructions,
//    and splitter.ts reads the file straight into its memory. It follows each line's quotes and brackets, 64 bytes at a
//    time (structure.ts), and so knows whether the line is one whole value. On the way it drops the bulk of inline
//    images (images.ts), and counts keys like `input_tokens`, so that usage in an unknown place is noticed.
//
// 2. The scanner describes each line in a row of numbers (describe.ts, row.ts). Codex always begins a line alike:
//
//      {"timestamp":"2026-03-02T10:00:00.000Z","type":"event_msg","payload":{"type":"token_count",…
//
//    That gives the time, and a hash of the full type `event_msg/token_count`. It reads the fields of that one
//    type, which is the commonest (scanner/count.ts). A line that is torn, or that differs from Codex's spelling in any
//    way that matters here, gets the kind UNUSUAL. So does a `token_count` with a field that the scanner does not know.
//
// 3. The Skimmer below looks up the rule for that kind. The rules are made from the decoders (../decoder.ts):
//
//      UNUSUAL                                       the line is parsed in full
//      no decoder that the command has use for       the line is passed over
//      a decoder without a shortcut                  the line is parsed in full
//      a decoder with a shortcut                     the shortcut gives the event, or asks for a full parse
//
// So a new type of record needs only a decoder. Give it a shortcut if a profile shows that its lines are common or long.
// Those in shortcuts.ts run the decoder itself on less text, such as the line with its long strings cut short, so a new
// field needs no change here. When in doubt, a shortcut answers "parse".
//
// The scanner checks brackets and not all of JSON's grammar. `ReadOptions.thorough` turns the fast path off, as does a
// machine on which WebAssembly cannot run. differential.test.js holds the two ways to the same events: on every
// recording, and on seeded edits and tears of their lines.
import type { EventBody } from "../../../model/events.ts";
import type { ReadOptions } from "../../../model/needs.ts";
import { DECODERS, opened } from "../decode.ts";
import { applied, type Decoder, type Rule, type Skimmed } from "../decoder.ts";
import { field, nameCode, type ScannedLine } from "./scanned.ts";
import { KIND, UNUSUAL } from "./scanner/row.ts";

/** A record that several subjects read gives an event for each. */
type Answer = Skimmed | EventBody[];
type TypeRule = Answer | ((line: ScannedLine) => Answer);

function ruleOf({ decode, shortcut }: Decoder, options: ReadOptions): Rule {
  if (!shortcut) return "parse";
  return shortcut(options, (record) => {
    const { value, outer } = opened(record);
    return decode(value, options, outer);
  });
}

function combined(rules: Rule[]): TypeRule {
  if (rules.includes("parse")) return "parse";
  if (rules.length <= 1) return rules[0] ?? null;
  return (line) => {
    const events: EventBody[] = [];
    for (const rule of rules) {
      const skimmed = applied(rule, line);
      if (skimmed === "parse") return skimmed;
      if (skimmed) events.push(skimmed);
    }
    return events;
  };
}

function rulesFor(options: ReadOptions): Map<number, TypeRule> {
  const rules = new Map<number, TypeRule>([[UNUSUAL, "parse"]]);
  for (const [type, all] of DECODERS) {
    const decoders = all.filter(({ isWanted }) => isWanted(options.needs));
    rules.set(
      nameCode(type),
      combined(decoders.map((decoder) => ruleOf(decoder, options)).filter((rule) => rule !== null)),
    );
  }
  return rules;
}

/** A command reads all its files with one object of options. */
const madeRules = new WeakMap<ReadOptions, Map<number, TypeRule>>();

export class Skimmer {
  private readonly rules: Map<number, TypeRule>;

  constructor(options: ReadOptions) {
    this.rules = madeRules.get(options) ?? rulesFor(options);
    madeRules.set(options, this.rules);
  }

  skim(line: ScannedLine): Answer {
    const rule = this.rules.get(field(line, KIND)) ?? null;
    return typeof rule === "function" ? rule(line) : rule;
  }
}
