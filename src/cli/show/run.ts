import path from "node:path";
import { roleOf } from "../../analysis/line-role.ts";
import { readExcerpt } from "../../codex/rollout/excerpt.ts";
import { statOf } from "../../files/disk.ts";
import type { Session } from "../../model/session.ts";
import { findingsOf } from "../../model/totals.ts";
import { InspectError } from "../../support/errors.ts";
import { plural } from "../../support/words.ts";
import { jsonLines } from "../../views/kit/json.ts";
import { showDocument } from "../../views/show/document.ts";
import { showLines } from "../../views/show/lines.ts";
import { Exit, type Io, print, say, screenOf, UsageError } from "../io.ts";
import { openSession } from "../session.ts";

interface Flags {
  context?: number;
  full?: boolean;
  json?: boolean;
  content?: boolean;
}

function parsePlace(args: readonly string[]): { name: string; line: number } {
  const [, name, line] = /^(.+):0*([1-9]\d{0,14})$/s.exec(args.join(":")) ?? [];
  if (!name) throw new UsageError("name a line, from 1: `inspect show FILE:LINE` or `inspect show SESSION LINE`");
  if (name === "-" || statOf(name)?.isFIFO())
    throw new UsageError("`inspect show` reads its file twice, so it cannot read a pipe. Name the file itself");
  return { name, line: Number(line) };
}

/** The file that a line's number refers to. A thread that was rewound has several, and its first is meant. */
function fileOf(io: Io, name: string, { threads }: Session): string {
  const [thread, ...others] = threads;
  const [file, ...more] = thread?.files ?? [];
  if (statOf(name)?.isDirectory() && others.some(({ parentId }) => !threads.some(({ id }) => id === parentId)))
    throw new InspectError(`${name} holds several sessions. Name a file, or a thread by its id`);
  if (!file) throw new InspectError(`${name} has no rollout file`);
  if (more.length > 0) say(io, `This is the thread's first file. It goes on in ${more.join(" and ")}.`);
  return file;
}

export async function run(io: Io, args: string[], flags: Flags): Promise<Exit> {
  const { name, line } = parsePlace(args);
  const isFile = statOf(name)?.isFile() ?? false;
  const session = await openSession(io, name, { captures: false }, ["items"]).catch((error) => {
    // Findings also name lines of captures, of bundles and of files that cannot be counted. Those have no turns.
    if (isFile && error instanceof InspectError) return null;
    throw error;
  });
  const known = session?.threads
    .flatMap(({ files }) => files)
    .find((file) => path.resolve(file) === path.resolve(name));
  const file = isFile || !session ? (known ?? name) : fileOf(io, name, session);

  const reach = flags.context ?? 0;
  const excerpt = await readExcerpt(file, (number) => number >= line - reach, line + reach);
  const findings = (session ? findingsOf(session) : []).filter(({ source }) => source.file === file);
  if (excerpt.linesRead < line) {
    const reason = findings.find(({ source }) => source.line > excerpt.linesRead)?.message;
    const length = plural(excerpt.linesRead, "line");
    throw new InspectError(`there is no line ${line}: ${file} has ${length}${reason ? `, and then ${reason}` : ""}`);
  }
  const lines = excerpt.lines.map((raw) => ({
    ...raw,
    chosen: raw.source.line === line,
    role: roleOf(session?.threads ?? [], raw.source),
    findings: findings.filter(({ source }) => source.line === raw.source.line),
  }));
  await print(
    io.stdout,
    flags.json
      ? jsonLines(showDocument(lines, flags.content ?? false))
      : showLines(screenOf(io, io.stdout), lines, flags.full ?? false),
  );
  return Exit.done;
}
