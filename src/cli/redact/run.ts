import fs from "node:fs";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { packedLike } from "../../codex/redact/archives.ts";
import { Redactor } from "../../codex/redact/copy.ts";
import { statOf } from "../../files/disk.ts";
import type { Session } from "../../model/session.ts";
import { findingsOf, requestsOf } from "../../model/totals.ts";
import type { Turn } from "../../model/turn.ts";
import { sum } from "../../model/usage.ts";
import { redactionSummary } from "../../views/redact/summary.ts";
import { writeOutput } from "../files.ts";
import { Exit, type Io, print, screenOf, UsageError } from "../io.ts";
import { withProgress } from "../progress.ts";
import { warnOf } from "../render.ts";
import { openSession } from "../session.ts";
import { makeEmptyFolder, originalsOf } from "./originals.ts";

const turnsOf = ({ threads }: Session): Turn[] => threads.flatMap((thread) => thread.turns);

/** What a copy is sent for. None of it holds a name, since names differ in the copy. */
const ASPECTS: Record<string, (session: Session) => unknown> = {
  usage: (session) => requestsOf(turnsOf(session)).map(({ phase, usage, source }) => [phase, usage, source.line]),
  turns: (session) =>
    turnsOf(session).map(({ kind, trigger, status, error, requests, origin }) => [
      kind,
      trigger,
      status,
      error,
      requests.length,
      origin?.turn.index,
    ]),
  "running totals": ({ threads }) =>
    threads.map(({ counter }) => [counter?.finalTotal, counter?.steps.map(({ cause, inTotal }) => [cause, inTotal])]),
  findings: (session) =>
    findingsOf(session)
      .map(({ code, source }) => `${code} ${source.line}`)
      .sort(),
};

/** The aspects in which the copy tells another story than the original. */
export function differences(original: Session, copy: Session): string[] {
  return Object.entries(ASPECTS).flatMap(([name, of]) => (isDeepStrictEqual(of(original), of(copy)) ? [] : name));
}

const open = (io: Io, name: string | undefined): Promise<Session> => openSession(io, name, { captures: false }, []);

/** Gives the copies' paths, in the order of the originals. A failure leaves none, since a part would look whole. */
async function writeCopies(io: Io, session: Session, originals: string[], folder: string, redactor: Redactor) {
  const cut = new Set(findingsOf(session).flatMap(({ code, source }) => (code === "cut-archive" ? source.file : [])));
  const copies: string[] = [];
  try {
    await withProgress(io, "Writing", async (progress) => {
      progress?.expect(sum(originals, (file) => statOf(file)?.size ?? 0));
      for (const file of originals) {
        const text = redactor.text(file, (bytes) => progress?.advance(bytes));
        const { suffix, bytes } = packedLike(file, text, cut.has(file));
        const copy = path.join(folder, redactor.nameFor(file) + suffix);
        await writeOutput(io, copy, bytes);
        copies.push(copy);
      }
    });
  } catch (error) {
    for (const copy of copies) fs.rmSync(copy);
    throw error;
  }
  return copies;
}

export async function run(io: Io, [name]: string[], { out }: { out: string }): Promise<Exit> {
  const named = name === undefined ? undefined : statOf(name);
  if (name === "-" || (named && !named.isFile() && !named.isDirectory()))
    throw new UsageError("redact reads a session twice, and a pipe can be read only once. Save it to a file first");
  if (out === "-" || out === "") throw new UsageError("--out takes a folder, since a session can be several files");

  const session = await open(io, name);
  const { files, relatives } = await originalsOf(session);
  const originals = [...files, ...relatives];
  makeEmptyFolder(io, out, originals);
  const redactor = new Redactor();
  const copies = await writeCopies(io, session, originals, out, redactor);

  const start = named?.isDirectory() ? out : (copies[0] ?? out);
  const copy = await open(io, start);
  await print(
    io.stdout,
    redactionSummary(screenOf(io, io.stdout), {
      folder: out,
      start,
      files: copies.length,
      relatives: relatives.length,
      bytes: sum(copies, (file) => statOf(file)?.size ?? 0),
      copy,
      differences: differences(session, copy),
      models: redactor.models,
    }),
  );
  await warnOf(io, findingsOf(session));
  return Exit.done;
}
