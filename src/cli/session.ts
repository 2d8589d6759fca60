import { rolloutFoldersOf } from "../codex/home.ts";
import { type PlacedTurn, turnsByOrigin, withDescendants } from "../model/family.ts";
import type { Need } from "../model/needs.ts";
import type { Session } from "../model/session.ts";
import { cacheFolder, codexHome, existingHome, stateFolder } from "../session/find.ts";
import type { Selector } from "../session/select.ts";
import { type Selection, select, wholeSession } from "../session/session.ts";
import { InspectError } from "../support/errors.ts";
import { plural, shortId } from "../support/words.ts";
import { refuseInsideHome } from "./files.ts";
import { type Io, say } from "./io.ts";
import type { SessionFlags } from "./options.ts";
import { progressOf } from "./progress.ts";
import { isSelecting, type SelectorFlags, selectorOf } from "./selector.ts";

/** Null if it would lie inside a Codex home, or if where it lies cannot be found out. */
export function usableCacheFolder(io: Io, folders: readonly string[]): string | null {
  const folder = cacheFolder(io.env);
  const homes = new Set([codexHome(io.env), ...folders.filter((one) => rolloutFoldersOf(one).length > 0)]);
  try {
    for (const home of homes) refuseInsideHome(home, folder);
    return folder;
  } catch (error) {
    if (error instanceof InspectError) return null;
    throw error;
  }
}

/** What a command covers, with the selector that chose it. */
export interface OpenSelection extends Selection {
  selector: Selector;
}

/**
 * The families that a command's arguments and flags select. A command with `--no-cache` among its flags uses the cache.
 * Pass a `selector` to cover other families than the flags say, such as those of a longer period.
 */
export function openSelection(
  io: Io,
  names: readonly string[],
  flags: SessionFlags & SelectorFlags & { thorough?: boolean; cache?: boolean },
  selector: Selector = selectorOf(flags),
): OpenSelection {
  const home = codexHome(io.env);
  const progress = progressOf(io, "Reading");
  const named = names.length === 0 && isSelecting(flags) ? [existingHome(home)] : names;
  const selection = select(named, selector, {
    home,
    content: flags.content ?? false,
    thorough: flags.thorough,
    with: flags.with ?? [],
    stateFolder: flags.captures ? stateFolder(io.env) : null,
    cacheFolder: flags.cache ? usableCacheFolder(io, named) : null,
    stdin: named[0] === "-" ? io.stdin() : undefined,
    progress,
    onLoggedThread: (id) => say(io, `Session ${shortId(id)}, which this output of \`codex exec --json\` names.`),
    onNamed({ threads: [thread], captures }) {
      progress?.hide();
      if (named.length === 0 && thread && captures.every(({ kind }) => kind === "watch"))
        say(io, `Session ${shortId(thread.id)}, the one written to last in ${home}.`);
    },
  });
  return {
    selector,
    folders: selection.folders,
    bytes: selection.bytes,
    async *results(task, input) {
      try {
        for await (const result of selection.results(task, input)) {
          // The command may print now, or show a bar of its own.
          progress?.hide();
          yield result;
        }
      } finally {
        progress?.hide();
      }
    },
    get findings() {
      return selection.findings;
    },
  };
}

/** What the user called SESSION, all at once. */
export const openSession = <Needs extends Need>(
  io: Io,
  name: string | undefined,
  flags: SessionFlags,
  needs: readonly Needs[],
): Promise<Session<Needs>> => wholeSession(openSelection(io, name === undefined ? [] : [name], flags), needs);

/** A turn of the first thread, then the child turns under it. */
export function chosenTurn<Needs extends Need>(
  { threads }: Session<Needs>,
  index: number,
): [PlacedTurn<Needs>, ...PlacedTurn<Needs>[]] {
  const [thread] = threads;
  const turn = thread?.turns[index - 1];
  if (!thread || !turn)
    throw new InspectError(`there is no turn ${index}: the thread has ${plural(thread?.turns.length ?? 0, "turn")}`);
  return [{ thread, turn }, ...withDescendants({ thread, turn }, turnsByOrigin(threads)).slice(1)];
}
