import path from "node:path";
import type { Session } from "../../model/session.ts";
import { shortId } from "../../support/words.ts";
import type { Io } from "../io.ts";
import { sessionArgument } from "../report/argument.ts";

/** The end of a name that Codex gave. It is part of an id, so it tells the file from its neighbours and is not private. */
const END_OF_NAME = /^rollout-.*([0-9a-f]{8}\.jsonl(?:\.zst|\.gz)?)$/;

const quoted = (file: string): string => (/^[\w./-]+$/.test(file) ? file : `'${file.replaceAll("'", "'\\''")}'`);

/** For each file, the command that shows one of its lines, but for the line's number. A path needs `--content`. */
export function showCommands(io: Io, { threads }: Session, content: boolean): (file: string) => string {
  const byFile = new Map(threads.map((thread) => [thread.source.file, thread]));
  return (file) => {
    const thread = byFile.get(file);
    const end = END_OF_NAME.exec(path.basename(file))?.[1];
    if (thread && end && sessionArgument(io, thread) === shortId(thread.id))
      return `inspect show ${shortId(thread.id)} `;
    if (content) return `inspect show ${quoted(file)}:`;
    return end ? `inspect show rollout-*${end} ` : "inspect show FILE:";
  };
}
