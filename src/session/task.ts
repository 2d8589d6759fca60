// A command that covers a period is a function from a family to plain data, and a way to merge those. It declares the
// function as a task. The pool then runs it on all processors, and the cache keeps its results.
import type { Catalog } from "../codex/catalog.ts";
import { familiesOf } from "../model/family.ts";
import type { Finding } from "../model/findings.ts";
import type { Need } from "../model/needs.ts";
import { ALL_TIME, type Period } from "../model/period.ts";
import type { Session } from "../model/session.ts";
import { attach, storedCaptures, unattached } from "./read/attachments.ts";
import { FamilyReader } from "./read/family.ts";
import type { LoadOptions } from "./read/named.ts";
import type { Grounds } from "./read/relatives.ts";
import type { Progress } from "./read/thread.ts";
import { cutFor, type Outline, outlineOf } from "./select.ts";

export interface Task<Needs extends Need = Need, Input = unknown, Result = unknown> {
  /** Its name in cli/tasks.ts, by which a worker thread loads it. A task without one stays on the main thread. */
  name: string | null;
  needs: readonly Needs[];
  /** Whether the result may lie in the cache. It must then be free of time zone, prices, prompts and outputs. */
  isCached(input: Input): boolean;
  /** If false, `run` is given all time, and one result serves every period. */
  cutsToPeriod: boolean;
  /**
   * The session is one family, or all that the user named as SESSION. The input and the result are plain data.
   * A bound of the period that cuts nothing off the family is left open.
   */
  run(session: Session<Needs>, input: Input, period: Period): Result;
}

/** All that a task's results depend on beside the files, as plain data. */
export interface Job<Input = unknown> extends Pick<LoadOptions, "content" | "thorough" | "stateFolder"> {
  input: Input;
  period: Period;
}

export interface FamilyResult<Result> {
  outline: Outline;
  /** The period that the task was given. */
  cut: Period;
  result: Result;
}

/** What came of reading from one thread on: one family, unless a file joins several. */
export interface Outcome<Result = unknown> {
  families: FamilyResult<Result>[];
  /** Of the files that could not be read. */
  findings: Finding[];
  grounds: Grounds;
}

/** Reads families and runs a task on each. Every thread of the pool has one. */
export class TaskRunner<Input, Result> {
  private readonly reader: FamilyReader;

  constructor(
    catalog: Catalog,
    private readonly task: Task<Need, Input, Result>,
    private readonly job: Job<Input>,
    progress?: Progress,
  ) {
    this.reader = new FamilyReader(
      catalog,
      { needs: task.needs, content: job.content, thorough: job.thorough },
      progress,
    );
  }

  /** `taken` are the ids of threads that an earlier family has counted. */
  async run(threadId: string, taken?: ReadonlySet<string>): Promise<Outcome<Result>> {
    const { task, job, reader } = this;
    const { threads, findings } = await reader.read(threadId);
    const families: FamilyResult<Result>[] = [];
    for (const family of familiesOf(threads.filter(({ id }) => !taken?.has(id)))) {
      const session = unattached<Need>(family);
      await attach(session, { captures: await storedCaptures(family, job.stateFolder), bundleFolders: [] });
      const outline = outlineOf(family);
      const cut = task.cutsToPeriod ? cutFor(outline, job.period) : ALL_TIME;
      families.push({ outline, cut, result: task.run(session, job.input, cut) });
    }
    return { families, findings, grounds: reader.relatives.takeGrounds() };
  }
}
