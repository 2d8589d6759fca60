import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { statOf } from "../../codex/files/home.ts";
import { readJsonLines } from "../../codex/files/json-lines.ts";
import { asNumber, asString, asStrings, type JsonObject } from "../../codex/json.ts";
import { entryOf } from "../../support/collections.ts";
import { errorMessage, InspectError } from "../../support/errors.ts";
import { type Destination, printable } from "../../trace/delivery/destination.ts";
import type { PlanOptions } from "../../trace/plan.ts";

/** The file outlives a release, so see docs/delivery.md before a change. */
const FORMAT = "rollout-inspector-export";
const VERSION = 1;

/** Another address, tenant or set of options is another copy of the spans, with a record of its own. */
function fileFor(stateFolder: string, { url, headers }: Destination, options: PlanOptions): string {
  const { content, nameTurns, tagProject, resource } = options;
  const key = [
    url.href,
    Object.entries(headers).sort(),
    content,
    nameTurns,
    tagProject,
    Object.entries(resource).sort(),
  ];
  const name = createHash("sha256").update(JSON.stringify(key)).digest("hex").slice(0, 16);
  return path.join(stateFolder, "exports", `${name}.jsonl`);
}

/**
 * Remembers which turns a receiver has acknowledged. A line is appended only after the acknowledgement, so a lost or
 * torn line makes us send a turn again, and never skip one.
 */
export class ExportProgress {
  private readonly turns = new Map<string, Set<string>>();
  /** For each thread, how its files stood when nothing in them was left to send. */
  private readonly stamps = new Map<string, string>();
  /** Goes before the next line. A watcher that was killed may have left a line open. */
  private lead = "\n";

  private constructor(
    readonly file: string,
    private readonly since: number,
    private readonly onProblem: (message: string) => void,
  ) {}

  static async open(
    { stateFolder, since }: { stateFolder: string; since: number },
    destination: Destination,
    options: PlanOptions,
    onProblem: (message: string) => void,
  ): Promise<ExportProgress> {
    const progress = new ExportProgress(fileFor(stateFolder, destination, options), since, onProblem);
    const header = { format: FORMAT, version: VERSION, endpoint: printable(destination.url) };
    if (statOf(progress.file)?.size) await readJsonLines(progress.file, "torn-line", (line) => progress.accept(line));
    else progress.lead = `${JSON.stringify(header)}\n`;
    return progress;
  }

  get isEmpty(): boolean {
    return this.turns.size + this.stamps.size === 0;
  }

  has(threadId: string, turn: string): boolean {
    return this.turns.get(threadId)?.has(turn) ?? false;
  }

  isComplete(threadId: string, stamp: string): boolean {
    return this.stamps.get(threadId) === stamp;
  }

  addTurns(threadId: string, turns: string[]): void {
    this.append({ threadId, turns });
  }

  complete(threadId: string, stamp: string): void {
    if (!this.isComplete(threadId, stamp)) this.append({ threadId, stamp, since: asNumber(this.since) });
  }

  private accept(line: JsonObject): void {
    if (line.format === FORMAT && Number(line.version) > VERSION)
      throw new InspectError(
        `${this.file} was written by a newer rollout-inspector; upgrade, or delete it to send everything again`,
      );
    const threadId = asString(line.threadId);
    const stamp = asString(line.stamp);
    if (threadId === null) return;
    for (const turn of asStrings(line.turns) ?? []) entryOf(this.turns, threadId, () => new Set()).add(turn);
    // A thread that was complete from a later --since may hold turns that are wanted now.
    if (stamp !== null && (asNumber(line.since) ?? Number.NEGATIVE_INFINITY) <= this.since)
      this.stamps.set(threadId, stamp);
  }

  private append(line: JsonObject): void {
    this.accept(line);
    try {
      fs.mkdirSync(path.dirname(this.file), { recursive: true, mode: 0o700 });
      fs.appendFileSync(this.file, `${this.lead}${JSON.stringify(line)}\n`, { mode: 0o600 });
      this.lead = "";
    } catch (error) {
      this.lead ||= "\n";
      this.onProblem(`cannot remember what was sent, so a restart sends it again: ${errorMessage(error)}`);
    }
  }
}
