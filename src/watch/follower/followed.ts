import { readEntry } from "../../codex/catalog.ts";
import { RolloutReader } from "../../codex/rollout/reader.ts";
import { Ledger } from "../../ledger/ledger.ts";
import type { ReadOptions, TimelineNeeds } from "../../model/needs.ts";
import type { Thread } from "../../model/thread.ts";
import { NO_RELATIVES } from "../../session/read/relatives.ts";
import { rolloutFile, ThreadReader } from "../../session/read/thread.ts";
import { entryOf } from "../../support/collections.ts";
import type { HomeFiles, SeenFile } from "./home-files.ts";
import { Tail } from "./tail.ts";

/** One thread's ledger, kept open so that only the new bytes of its files have to be read. */
export class FollowedThread {
  /** What has been read so far. More than one thread if a file is several rollouts joined. */
  threads: Thread<TimelineNeeds>[] = [];
  private readonly ledger: Ledger;
  private readonly tails = new Map<string, Tail>();
  private readonly resolver: ThreadReader;

  constructor(
    home: HomeFiles,
    private readonly options: ReadOptions,
  ) {
    this.ledger = new Ledger({ ...options, withoutFindings: true });
    this.resolver = new ThreadReader(options, {
      ...NO_RELATIVES,
      ask: async (question, id = "") =>
        question === "startedFrom" ? [] : Promise.all(home.of(id).map(({ path }) => readEntry(path))),
    });
  }

  continues(files: readonly SeenFile[]): boolean {
    return files.every((file) => this.tails.get(file.name)?.continues(file) ?? true);
  }

  /** Reads each file to its end, or as far as it reached in `earlier`. */
  async read(files: readonly SeenFile[], earlier: readonly SeenFile[] = []): Promise<void> {
    for (const file of files) {
      const open = () => new Tail(new RolloutReader(file.path, this.options, this.ledger.open(rolloutFile(file.path))));
      await entryOf(this.tails, file.name, open).read(file, earlier.find(({ name }) => name === file.name)?.size);
    }
    this.threads = await this.resolver.resolve(this.ledger);
  }
}
