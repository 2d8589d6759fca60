import { type Chunks, fileChunks } from "../codex/files/bytes.ts";
import type { Catalog } from "../codex/files/catalog.ts";
import { statOf } from "../codex/files/home.ts";
import { NotARolloutError } from "../codex/rollout/reader.ts";
import { linkThreads } from "../ledger/lineage/tree.ts";
import type { Capture } from "../model/capture.ts";
import type { ReadOptions } from "../model/events.ts";
import type { Session } from "../model/session.ts";
import { InspectError } from "../support/errors.ts";
import { attach, readAttachments, storedCaptures } from "./attachments.ts";
import { FamilyReader, type Gathered } from "./family.ts";
import { homeCatalog, locate, type Target } from "./locate.ts";
import { type Progress, ThreadReader } from "./threads.ts";

export interface LoadOptions extends ReadOptions {
  home: string;
  /** Captures and trace bundles. */
  with: readonly string[];
  /** Where `inspect watch` keeps its captures, or null to leave them out. */
  stateFolder: string | null;
  stdin?: Chunks;
  progress?: Progress;
}

const CAPTURE_KINDS = ["app-server", "har", "sse", "watch"];

export function sessionOf({ threads, findings }: Gathered): Session {
  return { threads: linkThreads(threads), findings, captures: [], bundles: [], strayNotices: [] };
}

const readerFor = (catalog: Catalog, options: LoadOptions): FamilyReader =>
  new FamilyReader(catalog, options, (bytes) => options.progress?.advance(bytes));

async function gather(target: Target, options: LoadOptions): Promise<Gathered> {
  if (target.kind === "stream") {
    const reader = new ThreadReader(options, async () => []);
    const fromStdin = target.path === "-";
    const chunks = fromStdin ? (options.stdin ?? []) : fileChunks(target.path);
    return { threads: await reader.readStream(fromStdin ? "stdin" : target.path, chunks), findings: [] };
  }
  return readerFor(target.catalog, options).readNamed(target.entry, target.named, options.progress);
}

async function fromCapturesAlone(captures: readonly Capture[]): Promise<Gathered> {
  const { threadsFromCapture } = await import("../ledger/attach/from-capture.ts");
  const threads = captures
    .flatMap(threadsFromCapture)
    .filter((thread, index, all) => all.findIndex(({ id }) => id === thread.id) === index);
  if (threads.length === 0) throw new InspectError(`${captures[0]?.file} shows no turn`);
  return { threads, findings: [] };
}

/** With no SESSION, captures name it: their threads are read from the Codex home if they are there. */
async function namedByCaptures(captures: readonly Capture[], options: LoadOptions): Promise<Gathered> {
  const ids = new Set(
    captures.flatMap(({ turns, responses, notices }) =>
      [...turns, ...responses, ...notices].map(({ threadId }) => threadId),
    ),
  );
  const catalog = statOf(options.home)?.isDirectory() ? homeCatalog(options.home) : null;
  const entries = (await catalog?.withId((id) => ids.has(id))) ?? [];
  if (!catalog || entries.length === 0) return fromCapturesAlone(captures);
  const reader = readerFor(catalog, options);
  const all: Gathered = { threads: [], findings: [] };
  for (const entry of entries) {
    const isNew = (threadId: string) => !all.threads.some(({ id }) => id === threadId);
    if (!isNew(entry.threadId)) continue;
    const { threads, findings } = await reader.readNamed(entry, false, options.progress);
    all.threads.push(...threads.filter(({ id }) => isNew(id)));
    all.findings.push(...findings);
  }
  return all;
}

/** Reads what the user called SESSION: a file, an id or part of one, `-`, or nothing. */
export async function loadNamed(name: string | undefined, options: LoadOptions): Promise<Session> {
  const { captures, bundleFolders } = await readAttachments(options.with);
  let gathered: Gathered;
  try {
    const byCaptures = name === undefined && captures.length > 0;
    gathered = await (byCaptures
      ? namedByCaptures(captures, options)
      : gather(await locate(name, options.home), options));
  } catch (error) {
    const isCapture = error instanceof NotARolloutError && CAPTURE_KINDS.includes(error.kind);
    if (!isCapture || !name || !statOf(name)?.isFile()) throw error;
    captures.unshift(...(await readAttachments([name])).captures);
    gathered = await fromCapturesAlone(captures);
  }
  const session = sessionOf(gathered);
  await attach(session, {
    captures: [...captures, ...(await storedCaptures(session.threads, options.stateFolder))],
    bundleFolders,
  });
  return session;
}
