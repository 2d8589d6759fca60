// A home has some 100,000 steps. As objects they take longer to come out of the cache than to be replayed, so they travel
// as rows in one JSON text.
import type { OnlyInTotal, Settings } from "../../model/request.ts";
import type { Time } from "../../model/source.ts";
import type { Usage } from "../../model/usage.ts";
import { entryOf } from "../../support/collections.ts";
import type { Cause, CompactionStep, DroppedPart, Part, PartKind, Step } from "./work.ts";

type UsageRow = [input: number, cached: number, written: number, output: number, reasoning: number];
type PartRow = [kind: PartKind, tokens: number, bytes: number, repeated: 0 | 1];
type DroppedRow = [part: PartRow, since: number];

type Common = [settings: number, at: Time, cause: Cause | null];
type Carrying = [...Common, context: number, added: PartRow[], pauseMs: number | null];
type StepRow =
  | ["sample", UsageRow, ...Carrying, dropped: DroppedRow[], base: number | null, isInFirstTurn: 0 | 1]
  | ["compaction", UsageRow | null, ...Carrying, limit: CompactionStep["limit"]]
  | ["apart", UsageRow, ...Common, onlyInTotal: OnlyInTotal | null];

const usageRow = (one: Usage): UsageRow => [
  one.input,
  one.cachedInput,
  one.cacheWriteInput,
  one.output,
  one.reasoningOutput,
];
const partRow = ({ kind, tokens, bytes, repeated }: Part): PartRow => [kind, tokens, bytes, repeated ? 1 : 0];

function usageOf([input, cachedInput, cacheWriteInput, output, reasoningOutput]: UsageRow): Usage {
  return { input, cachedInput, cacheWriteInput, output, reasoningOutput, total: input + output };
}

const partIn = ([kind, tokens, bytes, repeated]: PartRow): Part => ({ kind, tokens, bytes, repeated: repeated === 1 });
const droppedIn = ([part, since]: DroppedRow): DroppedPart => ({ part: partIn(part), since });

export function packSteps(steps: readonly Step[]): string {
  const places = new Map<Settings, number>();
  const rows = steps.map((step): StepRow => {
    const common: Common = [entryOf(places, step.settings, () => places.size), step.at, step.cause];
    if (step.kind === "apart") return [step.kind, usageRow(step.usage), ...common, step.onlyInTotal];
    const carrying: Carrying = [...common, step.context, step.added.map(partRow), step.pauseMs];
    if (step.kind === "compaction") return [step.kind, step.usage && usageRow(step.usage), ...carrying, step.limit];
    const dropped = step.dropped.map(({ part, since }): DroppedRow => [partRow(part), since]);
    return [step.kind, usageRow(step.usage), ...carrying, dropped, step.base, step.isInFirstTurn ? 1 : 0];
  });
  return JSON.stringify([[...places.keys()], rows]);
}

export function unpackSteps(packed: string): Step[] {
  const [allSettings, rows]: [Settings[], StepRow[]] = JSON.parse(packed);
  return rows.map((row): Step => {
    const [settings, at, cause] = [allSettings[row[2]] as Settings, row[3], row[4]];
    if (row[0] === "apart") return { kind: "apart", usage: usageOf(row[1]), settings, at, cause, onlyInTotal: row[5] };
    const [context, added, pauseMs] = [row[5], row[6].map(partIn), row[7]];
    if (row[0] === "compaction") {
      const usage = row[1] && usageOf(row[1]);
      return { kind: "compaction", usage, settings, at, cause, context, added, pauseMs, limit: row[8] };
    }
    const [usage, dropped, base, isInFirstTurn] = [usageOf(row[1]), row[8].map(droppedIn), row[9], row[10] === 1];
    return { kind: "sample", usage, settings, at, cause, context, added, pauseMs, dropped, base, isInFirstTurn };
  });
}
