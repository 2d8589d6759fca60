import { NotARolloutError } from "../../codex/file-kind.ts";
import { type Chunks, streamChunks } from "../../files/bytes.ts";
import { linkThreads } from "../../ledger/lineage/tree.ts";
import type { Capture } from "../../model/capture.ts";
import type { Need, ReadOptions } from "../../model/needs.ts";
import type { Session } from "../../model/session.ts";
import { InspectError } from "../../support/errors.ts";
import { homeCatalog, isFolder, isStream, locate, locateLogged, type Target } from "../find.ts";
import { attach, readAttachments, storedCaptures, unattached } from "./attachments.ts";
import { FamilyReader, type Gathered } from "./family.ts";
import { NO_RELATIVES } from "./relatives.ts";
import { type Progress, ThreadReader } from "./thread.ts";

/** Where a command reads, and how. */
export interface LoadOptions extends Omit<ReadOptions, "needs"> {
  home: string;
  /** Captures and trace bundles. */
  with: readonly string[];
  /** Where `inspect watch` keeps its captures, or null to leave them out. */
  stateFolder: string | null;
  /** Left out, the cache is left alone. */
  cacheFolder?: string | null;
  stdin?: Chunks;
  progress?: Progress;
  /** Called if SESSION was the output of `codex exec --json`, and the thread that it names was read in its place. */
  onLoggedThread?(threadId: string): void;
  /** Called once a session that was named, or the latest one, has been read. */
  onNamed?(session: Session): void;
}

type NamedOptions = LoadOptions & ReadOptions;

const CAPTURE_KINDS = ["app-server", "har", "sse", "watch"];

async function gather(target: Target, options: NamedOptions): Promise<Gathered> {
  if (target.kind === "thread")
    return new FamilyReader(target.catalog, options, options.progress).readNamed(target.file, target.byPath);
  const fromStdin = target.path === "-";
  const chunks = fromStdin ? (options.stdin ?? []) : streamChunks(target.path);
  const threads = await new ThreadReader(options, NO_RELATIVES).readStream(fromStdin ? "stdin" : target.path, chunks);
  return { threads: linkThreads(threads), findings: [] };
}

async function fromCapturesAlone(captures: readonly Capture[]): Promise<Gathered> {
  const { threadsFromCapture } = await import("../../ledger/attach/from-capture.ts");
  const threads = captures
    .flatMap(threadsFromCapture)
    .filter((thread, index, all) => all.findIndex(({ id }) => id === thread.id) === index);
  if (threads.length === 0) throw new InspectError(`${captures[0]?.file} shows no turn`);
  return { threads: linkThreads(threads), findings: [] };
}

/** With no SESSION, captures name it: their threads are read from the Codex home if they are there. */
async function namedByCaptures(captures: readonly Capture[], options: NamedOptions): Promise<Gathered> {
  const ids = new Set(
    captures.flatMap(({ turns, responses, notices }) =>
      [...turns, ...responses, ...notices].map(({ threadId }) => threadId),
    ),
  );
  const catalog = isFolder(options.home) ? homeCatalog(options.home) : null;
  const entries = (await catalog?.withId((id) => ids.has(id))) ?? [];
  if (!catalog || entries.length === 0) return fromCapturesAlone(captures);
  const reader = new FamilyReader(catalog, options, options.progress);
  const all: Gathered = { threads: [], findings: [] };
  for (const entry of entries) {
    const isNew = (threadId: string) => !all.threads.some(({ id }) => id === threadId);
    if (!isNew(entry.threadId)) continue;
    const { threads, findings } = await reader.readNamed(entry, false);
    all.threads.push(...threads.filter(({ id }) => isNew(id)));
    all.findings.push(...findings);
  }
  return all;
}

/** Reads what the user called SESSION: a file, an id or part of one, `-`, or nothing. `target` finds it. */
export async function loadNamed(
  name: string | undefined,
  options: NamedOptions,
  target = () => locate(name, options.home),
): Promise<Session<Need>> {
  const { captures, bundleFolders } = await readAttachments(options.with);
  let gathered: Gathered;
  try {
    const byCaptures = name === undefined && captures.length > 0;
    gathered = await (byCaptures ? namedByCaptures(captures, options) : gather(await target(), options));
  } catch (error) {
    if (!(error instanceof NotARolloutError) || name === undefined) throw error;
    if (error.threadId !== null) {
      gathered = await gather(await locateLogged(name, error.threadId, options.home), options);
      options.onLoggedThread?.(error.threadId);
    } else if (CAPTURE_KINDS.includes(error.kind) && !isStream(name)) {
      captures.unshift(...(await readAttachments([name])).captures);
      gathered = await fromCapturesAlone(captures);
    } else {
      throw error;
    }
  }
  const session = unattached(gathered.threads, gathered.findings);
  await attach(session, {
    captures: [...captures, ...(await storedCaptures(session.threads, options.stateFolder))],
    bundleFolders,
  });
  options.onNamed?.(session);
  return session;
}
