import { type PlacedTurn, turnsByOrigin, withDescendants } from "../model/family.ts";
import type { Need, ReadOptions } from "../model/needs.ts";
import type { Session } from "../model/session.ts";
import { codexHome, stateFolder } from "../session/folders.ts";
import { existingHome } from "../session/locate.ts";
import { type Selection, select, wholeSession } from "../session/selection.ts";
import type { Selector } from "../session/selector.ts";
import { InspectError } from "../support/errors.ts";
import { plural, shortId } from "../support/words.ts";
import { type Io, say } from "./io.ts";
import type { SessionFlags } from "./options.ts";
import { progressOf } from "./progress.ts";
import { isSelecting, type SelectorFlags, selectorOf } from "./selector.ts";

/** What a command covers, with the selector that chose it. */
export interface OpenSelection<Needs extends Need> extends Selection<Needs> {
  selector: Selector;
}

/**
 * The families that a command's arguments and flags select. Nothing is read until `sessions()` is walked.
 * Pass a `selector` to cover other families than the flags say, such as those of a longer period.
 */
export function openSelection<Needs extends Need>(
  io: Io,
  names: readonly string[],
  flags: SessionFlags & SelectorFlags & Pick<ReadOptions, "thorough">,
  needs: readonly Needs[],
  selector: Selector = selectorOf(flags),
): OpenSelection<Needs> {
  const home = codexHome(io.env);
  const progress = progressOf(io, "Reading");
  const named = names.length === 0 && isSelecting(flags) ? [existingHome(home)] : names;
  const selection = select(named, selector, {
    home,
    needs,
    content: flags.content ?? false,
    thorough: flags.thorough,
    with: flags.with ?? [],
    stateFolder: flags.captures ? stateFolder(io.env) : null,
    stdin: named[0] === "-" ? io.stdin() : undefined,
    progress,
    onLoggedThread: (id) => say(io, `Session ${shortId(id)}, which this output of \`codex exec --json\` names.`),
  });
  async function* sessions(): AsyncGenerator<Session<Needs>> {
    try {
      for await (const session of selection.sessions()) {
        // The command may print now, or show a bar of its own.
        progress?.hide();
        const [thread] = session.threads;
        if (named.length === 0 && thread && session.captures.every(({ kind }) => kind === "watch"))
          say(io, `Session ${shortId(thread.id)}, the one written to last in ${home}.`);
        yield session;
      }
    } finally {
      progress?.hide();
    }
  }
  return { folders: selection.folders, findings: selection.findings, selector, sessions };
}

/** What the user called SESSION, all at once. */
export const openSession = <Needs extends Need>(
  io: Io,
  name: string | undefined,
  flags: SessionFlags,
  needs: readonly Needs[],
): Promise<Session<Needs>> => wholeSession(openSelection(io, name === undefined ? [] : [name], flags, needs));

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
