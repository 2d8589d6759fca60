import type { PackedNumbers } from "../../analysis/packing.ts";
import { packSteps, unpackSteps } from "../../analysis/savings/packed.ts";
import { SAVINGS_NEEDS, type SavingsNeeds, workOf } from "../../analysis/savings/steps.ts";
import type { FamilyWork, ThreadWork } from "../../analysis/savings/work.ts";
import { familiesOf } from "../../model/family.ts";
import { type Finding, isWarning } from "../../model/findings.ts";
import { findingsOf } from "../../model/totals.ts";
import type { Selection } from "../../session/session.ts";
import type { Task } from "../../session/task.ts";

interface PackedWork {
  families: { id: string; threads: (Omit<ThreadWork, "steps"> & { steps: PackedNumbers })[] }[];
  warnings: Finding[];
}

/** The replay itself runs afterwards, so one cached result serves every `--try`, period and price list. */
export const SAVINGS_TASK: Task<SavingsNeeds, null, PackedWork> = {
  name: "savings",
  needs: SAVINGS_NEEDS,
  isCached: () => true,
  cutsToPeriod: false,
  run: (session) => ({
    families: familiesOf(session.threads)
      .map(workOf)
      .map(({ id, threads }) => ({ id, threads: threads.map((one) => ({ ...one, steps: packSteps(one.steps) })) })),
    warnings: findingsOf(session).filter(isWarning),
  }),
};

export async function workIn(selection: Selection): Promise<{ families: FamilyWork[]; findings: Finding[] }> {
  const families: FamilyWork[] = [];
  const warnings: Finding[][] = [];
  for await (const result of selection.results(SAVINGS_TASK, null)) {
    for (const { id, threads } of result.families)
      families.push({ id, threads: threads.map((one) => ({ ...one, steps: unpackSteps(one.steps) })) });
    warnings.push(result.warnings);
  }
  return { families, findings: [...selection.findings, ...warnings.flat()] };
}
