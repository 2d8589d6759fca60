import { InspectError } from "../../../support/errors.ts";
import { listed } from "../../../support/words.ts";
import type { ReplayRules } from "../replay.ts";
import { AGENTS_MD } from "./agents-md.ts";
import { COMPACTION } from "./compaction.ts";
import type { ChangeKind } from "./kind.ts";
import { NEW_THREAD } from "./new-thread.ts";
import { SKILLS } from "./skills.ts";
import { TOOL_OUTPUT } from "./tool-output.ts";

export const CHANGE_KINDS: readonly ChangeKind[] = [COMPACTION, TOOL_OUTPUT, NEW_THREAD, AGENTS_MD, SKILLS];

export interface Change {
  kind: ChangeKind;
  value: string;
  rules: ReplayRules;
}

export function changeOf(kind: ChangeKind, value: string): Change {
  const rules = kind.rules(value);
  if (!rules) throw new InspectError(`${kind.key} takes ${kind.takes}${value === "" ? "" : `, not ${value}`}`);
  return { kind, value, rules };
}

/** Takes `KEY=VALUE`, also with the blanks of a line from `config.toml`. */
export function parseChange(text: string): Change {
  const [key = "", ...value] = text.split("=").map((part) => part.trim());
  const kind = CHANGE_KINDS.find((one) => one.key === key);
  if (!kind)
    throw new InspectError(`${key} cannot be replayed. The keys are ${listed(CHANGE_KINDS.map((one) => one.key))}`);
  return changeOf(kind, value.join("="));
}

/** The rules of several changes at once. Each is of another kind. */
export function rulesOf(changes: readonly Change[]): ReplayRules {
  const cuts = changes.flatMap(({ rules }) => rules.keeps ?? []);
  const rules: ReplayRules = Object.assign({}, ...changes.map((change) => change.rules));
  if (cuts.length > 1) rules.keeps = (part) => cuts.reduce((least, cut) => Math.min(least, cut(part)), part.tokens);
  return rules;
}
