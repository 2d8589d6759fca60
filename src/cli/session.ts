import type { Detail } from "../model/events.ts";
import { type PlacedTurn, turnsByOrigin, withDescendants } from "../model/family.ts";
import type { Session } from "../model/session.ts";
import { codexHome, stateFolder } from "../session/folders.ts";
import { loadSession } from "../session/load.ts";
import { InspectError } from "../support/errors.ts";
import { plural, shortId } from "../support/words.ts";
import { type Io, say } from "./io.ts";
import type { SessionFlags } from "./options.ts";
import { withProgress } from "./progress.ts";

export async function openSession(
  io: Io,
  name: string | undefined,
  flags: SessionFlags,
  detail: Detail,
): Promise<Session> {
  const home = codexHome(io.env);
  const options = {
    home,
    detail,
    content: flags.content ?? false,
    with: flags.with ?? [],
    stateFolder: flags.captures ? stateFolder(io.env) : null,
  };
  const session = await withProgress(io, "Reading", (progress) =>
    loadSession(name, { ...options, progress, stdin: name === "-" ? io.stdin() : undefined }),
  );
  const [thread] = session.threads;
  if (name === undefined && thread && session.captures.every(({ kind }) => kind === "watch")) {
    say(io, `Session ${shortId(thread.id)}, the one written to last in ${home}.`);
  }
  return session;
}

/** A turn of the first thread, then the child turns under it. */
export function chosenTurn({ threads }: Session, index: number): [PlacedTurn, ...PlacedTurn[]] {
  const [thread] = threads;
  const turn = thread?.turns[index - 1];
  if (!thread || !turn)
    throw new InspectError(`there is no turn ${index}: the thread has ${plural(thread?.turns.length ?? 0, "turn")}`);
  return [{ thread, turn }, ...withDescendants({ thread, turn }, turnsByOrigin(threads)).slice(1)];
}
