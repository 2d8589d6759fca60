import type { EventBody, ReadOptions } from "../../../model/events.ts";
import { entryOf } from "../../../support/collections.ts";
import { DECODERS, decodersFor, opened } from "../decode.ts";
import type { Decoder, Rule, Skimmed } from "../decoder.ts";
import { field, nameCode } from "./scanned.ts";
import { KIND, UNUSUAL } from "./scanner/row.ts";
import type { ScannedLine } from "./splitter.ts";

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
      const skimmed = typeof rule === "function" ? rule(line) : rule;
      if (skimmed === "parse") return skimmed;
      if (skimmed) events.push(skimmed);
    }
    return events;
  };
}

function rulesFor(options: ReadOptions): Map<number, TypeRule> {
  const rules = new Map<number, TypeRule>([[UNUSUAL, "parse"]]);
  for (const type of DECODERS.keys()) {
    const decoders = decodersFor(type, options.detail);
    rules.set(nameCode(type), combined(decoders.map((decoder) => ruleOf(decoder, options))));
  }
  return rules;
}

const madeRules = new Map<string, Map<number, TypeRule>>();

export class Skimmer {
  private readonly rules: Map<number, TypeRule>;

  constructor(options: ReadOptions) {
    this.rules = entryOf(madeRules, JSON.stringify(options), () => rulesFor(options));
  }

  skim(line: ScannedLine): Answer {
    const rule = this.rules.get(field(line, KIND)) ?? null;
    return typeof rule === "function" ? rule(line) : rule;
  }
}
